#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace gamut {

enum class Memory {
  host,
  pinned,
  managed,
  device,
  async,    // from the default pool
  pool,     // from a pool that can be exported
  vmm,      // from cuMemCreate
  hostvmm,  // the same, but located on the host and closed to the CPU
};

// The kinds that applications use. The last is rare, and has cases of its own.
inline constexpr std::array kAllMemory{Memory::host,  Memory::pinned, Memory::managed, Memory::device,
                                       Memory::async, Memory::pool,   Memory::vmm};

std::string_view name(Memory memory);

// Memory that applications fill with kernels, and that only a GPU-aware MPI promises to handle.
constexpr bool lives_on_device(Memory memory) {
  return memory != Memory::host && memory != Memory::pinned;
}

constexpr std::size_t operator""_KiB(unsigned long long count) {
  return count << 10;
}
constexpr std::size_t operator""_MiB(unsigned long long count) {
  return count << 20;
}

}  // namespace gamut
