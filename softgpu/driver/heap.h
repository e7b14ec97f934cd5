#pragma once

#include "driver/address_space.h"
#include "driver/budget.h"

namespace softgpu {

// Hands out device addresses from blocks of whole granules. Small allocations share a block.
class Heap {
 public:
  struct Block {
    std::size_t size = 0;
    Id id = 0;
    std::size_t allocations = 0;
    bool exported = false;
  };

  // cudaMalloc's heap gives a large allocation a block of its own, and returns a block once it is empty. A
  // pool's heap keeps its blocks until it is trimmed.
  enum class Use { context, pool };

  Heap(Use use, AddressSpace& addresses, Budget& budget)
      : use_(use), addresses_(addresses), budget_(budget) {}
  ~Heap() { trim(0); }
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  // If a new block is needed, it gets `spare_id`. The gap follows the memory, and does not count as used.
  std::optional<Address> take(std::size_t size, std::size_t gap, Id spare_id);
  void give_back(Address start, std::size_t size, std::size_t gap);
  // Returns empty blocks, but never so many that fewer than `kept` bytes are reserved.
  void trim(std::size_t kept);

  Block& block_of(Address address) { return std::prev(blocks_.upper_bound(address))->second; }
  std::size_t reserved() const { return reserved_; }
  std::size_t used() const { return used_; }

 private:
  std::size_t footprint(std::size_t size) const;
  void release(Address block_start);

  Use use_;
  AddressSpace& addresses_;
  Budget& budget_;
  std::map<Address, Block> blocks_;
  std::set<Address> empty_blocks_;
  Holes holes_;
  std::size_t reserved_ = 0;
  std::size_t used_ = 0;
};

}  // namespace softgpu
