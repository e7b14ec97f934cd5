#pragma once

#include <cuda.h>

#include <array>
#include <deque>
#include <memory_resource>
#include <vector>

#include "driver/holes.h"
#include "driver/memory_file.h"

namespace softgpu {

struct Chunk;

enum class Kind { device, pool, vmm, managed, pinned, registered };

// CUmemAccess_flags, by device ordinal or CU_DEVICE_CPU.
using Rights = std::map<int, unsigned>;

// A range of addresses that the driver knows. Work that is queued on it keeps it alive past its end.
struct Allocation {
  // A pool's memory comes and goes in stream order.
  enum class State { coming, live, freed };

  Kind kind = Kind::device;
  Address start = 0;
  std::size_t size = 0;
  Id id = 0;
  Backing backing;
  State state = State::live;
  CUcontext context = nullptr;  // none for pool and vmm memory
  int device = 0;
  unsigned flags = 0;
  bool sync_memops = false;
  bool exported = false;

  bool imported = false;
  Id id_in_owner = 0;
  std::shared_ptr<void> hold;  // on the owner's memory

  std::shared_ptr<CUmemPoolHandle_st> pool;
  std::shared_ptr<Chunk> chunk;
  bool chunk_on_host = false;
  Rights rights;  // vmm only

  int preferred_location = CU_DEVICE_INVALID;  // managed only, like the next
  int prefetched_to = CU_DEVICE_INVALID;

  bool is_device_only() const { return kind == Kind::device || kind == Kind::pool || kind == Kind::vmm; }
  bool is_on_host() const { return kind == Kind::pinned || kind == Kind::registered || chunk_on_host; }
  bool contains(Address address) const { return address - start < size; }

  // "allocation 3 (4096 bytes from cudaMalloc)". It allocates nothing.
  std::array<char, 128> label() const;

  // Past its end, the backing of device and pool memory holds the owner's id of it for as long as it lives.
  // That is how a peer tells that a handle or a mapping is stale.
  static std::size_t stamped_size(std::size_t size) { return round_up(size, sizeof(Id)) + sizeof(Id); }
  Id stamp() const;
  void set_stamp(Id stamp) const;
  bool is_stale() const { return imported && kind != Kind::vmm && stamp() != id_in_owner; }
};

using AllocationPtr = std::shared_ptr<Allocation>;

// The live allocations by address, and the latest dead ones.
class Allocations {
 public:
  // In place of any that it overlaps.
  const AllocationPtr& add(Allocation allocation);
  void remove(const Allocation& allocation);

  const AllocationPtr& containing(Address address) const;
  const AllocationPtr& starting_at(Address address) const;
  std::vector<AllocationPtr> overlapping(Address start, std::size_t size) const;

  // Of the allocation that was last at `address`; null if that is not remembered.
  const char* label_of_freed(Address address) const;

 private:
  struct Freed {
    Address start;
    std::size_t size;
    std::array<char, 128> label;
  };

  std::pmr::unsynchronized_pool_resource nodes_;  // side by side, so that a look-up touches few pages
  std::pmr::map<Address, AllocationPtr> by_start_{&nodes_};
  std::deque<Freed> freed_;
  const AllocationPtr none_;
};

}  // namespace softgpu
