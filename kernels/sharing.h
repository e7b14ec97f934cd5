// The values with which one process hands device memory to another. gpu.h has the functions.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "kernels/memory.h"

namespace gamut {

// Another process's allocation stays mapped into this process for as long as the pointer lives.
using PeerMapping = std::shared_ptr<void>;

// Only the vendor's driver understands these bytes.
using IpcHandle = std::array<char, 64>;

// An exported allocation of Memory::pool, or of Memory::vmm in two chunks. Every member except the
// descriptors can be sent as plain bytes.
struct SharedMemory {
  Memory memory = Memory::pool;
  std::size_t size = 0;
  std::array<int, 2> descriptors{};  // Each chunk has one, and a pool has two. The caller closes them.
  IpcHandle place_in_pool{};
};

}  // namespace gamut
