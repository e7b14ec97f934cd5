// What lies behind CUDA's opaque handles.
#pragma once

#include <cuda.h>

#include "driver/heap.h"
#include "driver/schedule.h"
#include "executor/executor.h"

// A context is never deleted, so that a thread which still has it current can be told that it is destroyed.
struct CUctx_st {
  CUctx_st(int ordinal, bool primary, softgpu::AddressSpace& addresses,
           softgpu::AddressSpace& addresses_of_kernels, softgpu::Budget& budget)
      : device(ordinal),
        is_primary(primary),
        heap(softgpu::Heap::Use::context, addresses, budget),
        heap_of_kernels(softgpu::Heap::Use::context, addresses_of_kernels, budget) {}

  bool syncs_memops() const { return (flags & 0x80) != 0; }  // The flag is CU_CTX_SYNC_MEMOPS, of CUDA 12.1.

  // Returns nothing for a limit that has no default and has not been set.
  std::optional<std::size_t> limit(int which) const {
    if (const auto chosen = limits.find(which); chosen != limits.end()) return chosen->second;
    if (which == CU_LIMIT_STACK_SIZE) return 1024;
    if (which == CU_LIMIT_PRINTF_FIFO_SIZE) return std::size_t{1} << 20;
    if (which == CU_LIMIT_MALLOC_HEAP_SIZE) return std::size_t{8} << 20;
    return std::nullopt;
  }

  int device;
  bool is_primary;
  softgpu::Heap heap;
  softgpu::Heap heap_of_kernels;      // It holds their variables, and what they allocate.
  std::size_t kernel_heap_bytes = 0;  // Kernels have allocated this much.
  std::map<const softgpu::executor::Variable*, softgpu::Address> variables;
  softgpu::Id id = 0;  // Each reset gives a new id. It is 0 while the context is destroyed.
  unsigned flags = 0;
  int times_retained = 0;
  CUresult sticky_error = CUDA_SUCCESS;
  softgpu::QueuePtr legacy_queue;
  std::set<CUcontext> peers;  // This context's kernels may touch the memory of these contexts.
  std::map<int, std::size_t> limits;
};

struct CUstream_st {
  softgpu::QueuePtr queue;
  int priority = 0;
};

struct CUevent_st {
  CUcontext context = nullptr;
  unsigned flags = 0;
  softgpu::Marks captured;
  std::shared_ptr<softgpu::Clock::time_point> completed_at;  // It is null until the event is recorded.
  softgpu::Backing shared;                                   // Only an interprocess event has this.
  std::uint64_t captured_record = 0;  // `captured` stands for this record of an interprocess event.
};

struct CUmemPoolHandle_st {
  softgpu::Id id = 0;
  int device = 0;
  bool is_exportable = false;
  softgpu::Rights rights;

  // These members are for a pool of this process.
  std::optional<softgpu::Heap> heap;
  std::size_t most_bytes = 0;  // Zero means no limit.
  std::uint64_t release_threshold = 0;
  std::map<int, int> reuse_policies;
  std::uint64_t most_reserved = 0;
  std::uint64_t most_used = 0;
  softgpu::Backing share_record;

  // This member is for an imported pool, which has its owner's id.
  std::shared_ptr<softgpu::PeerFile> owner;
};

namespace softgpu {

// Physical memory from cuMemCreate. It lives while a handle or a mapping refers to it.
struct Chunk {
  Chunk() = default;
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  ~Chunk() {
    if (budget != nullptr) budget->give_back_when_unheld(size, id, contents);
  }

  struct Contents {
    Backing bytes;
    Backing share_record;
  };

  Id id = 0;
  std::size_t size = 0;
  CUmemAllocationProp properties{};
  std::uint64_t offset = 0;
  int references = 0;  // This counts the references to the chunk's handle.

  // These members are for a chunk of this process.
  Budget* budget = nullptr;
  std::shared_ptr<Contents> contents;

  // These members are for an imported chunk.
  std::shared_ptr<PeerFile> owner;
  std::shared_ptr<void> hold;
};

// Addresses from cuMemAddressReserve. Chunks are mapped at the same offsets in `alias`, so that a range over
// several of them is one range to the driver too.
struct Reservation {
  std::size_t size = 0;
  std::shared_ptr<std::byte> alias;
};

// A peer's block, mapped by cuIpcOpenMemHandle.
struct OpenBlock {
  Address start = 0;
  std::size_t size = 0;
  Id id_in_owner = 0;
  CUcontext context = nullptr;
  std::shared_ptr<void> hold;
  std::map<Address, int> times_opened;
};

// The key is the owner's file, and the block's address in the owner.
using OpenBlockKey = std::pair<std::uint64_t, Address>;

}  // namespace softgpu
