// The size of softgpu's device, which is a small card of compute capability 8.0.
#pragma once

#include <array>
#include <cstdint>

namespace softgpu {

constexpr int kMultiprocessors = 4;
constexpr int kThreadsOfWarp = 32;
constexpr int kThreadsOfBlock = 1024;
constexpr int kThreadsOfMultiprocessor = 2048;
constexpr int kBlocksOfMultiprocessor = 32;
constexpr int kSharedBytesOfBlock = 49152;  // A kernel can ask for more, up to the next limit.
constexpr int kMostSharedBytesOfBlock = 166912;
constexpr int kReservedSharedBytesOfBlock = 1024;
constexpr int kSharedBytesOfMultiprocessor = kMostSharedBytesOfBlock + kReservedSharedBytesOfBlock;
constexpr std::array<int, 3> kLargestBlock{1024, 1024, 64};
constexpr std::array<int, 3> kLargestGrid{INT32_MAX, 65535, 65535};

inline bool is_valid_shape(const std::array<unsigned, 3>& grid, const std::array<unsigned, 3>& block) {
  for (std::size_t i = 0; i < 3; ++i) {
    if (grid[i] == 0 || grid[i] > static_cast<unsigned>(kLargestGrid[i])) return false;
    if (block[i] == 0 || block[i] > static_cast<unsigned>(kLargestBlock[i])) return false;
  }
  return block[0] * block[1] * block[2] <= kThreadsOfBlock;
}

}  // namespace softgpu
