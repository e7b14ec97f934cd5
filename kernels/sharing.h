// Handing device memory to another process. Failures throw std::runtime_error.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "kernels/memory.h"

namespace gamut {

// Another process's allocation, for as long as it is mapped into this one.
using PeerMapping = std::shared_ptr<void>;

using IpcHandle = std::array<char, 64>;

// By legacy IPC. Nothing if CUDA refuses to export this memory.
std::optional<IpcHandle> ipc_export(void* allocation);
PeerMapping ipc_import(const IpcHandle& handle);

// An allocation of Memory::pool, or of Memory::vmm in two chunks. All but the descriptors can travel as
// bytes.
struct SharedMemory {
  Memory memory = Memory::pool;
  std::size_t size = 0;
  std::array<int, 2> descriptors{};  // of the chunks, or of the pool twice; the caller closes them
  IpcHandle place_in_pool{};
};

SharedMemory share(Memory memory, void* allocation, std::size_t size);
PeerMapping import_shared(const SharedMemory& shared);

}  // namespace gamut
