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
  async,    // It comes from the device's default pool.
  pool,     // It comes from a pool that can be exported.
  vmm,      // It is mapped with the driver's virtual memory management.
  hostvmm,  // It is like `vmm`, but lies on the host and is closed to the CPU.
};

// These are the kinds that applications use. `hostvmm` is rare, and has a case of its own.
inline constexpr std::array kAllMemory{Memory::host,  Memory::pinned, Memory::managed, Memory::device,
                                       Memory::async, Memory::pool,   Memory::vmm};

constexpr std::string_view name(Memory memory) {
  constexpr std::array kNames{"host", "pinned", "managed", "device", "async", "pool", "vmm", "hostvmm"};
  return kNames.at(static_cast<std::size_t>(memory));
}

// Applications fill such memory with kernels, and only a GPU-aware MPI promises to handle it.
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
