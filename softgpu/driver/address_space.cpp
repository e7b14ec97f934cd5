#include "driver/address_space.h"

#include <sys/mman.h>

namespace softgpu {

AddressSpace::AddressSpace(std::size_t capacity) {
  void* reservation = mmap(nullptr, capacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (reservation == MAP_FAILED) return;  // leaves a space that is always out of memory
  base_ = reinterpret_cast<Address>(reservation);
  capacity_ = capacity;
  add_hole(base_, capacity);
}

AddressSpace::~AddressSpace() {
  if (capacity_ != 0) munmap(reinterpret_cast<void*>(base_), capacity_);
}

std::optional<Address> AddressSpace::take(std::size_t size) {
  if (size > available_) return std::nullopt;
  size = round_up(size, kAlignment);
  const auto best = holes_by_size_.lower_bound({size, 0});
  if (best == holes_by_size_.end()) return std::nullopt;
  const auto [hole_size, start] = *best;
  remove_hole(start, hole_size);
  if (hole_size > size) add_hole(start + size, hole_size - size);
  return start;
}

void AddressSpace::give_back(Address start, std::size_t size) {
  Address end = start + round_up(size, kAlignment);
  if (const auto after = holes_.find(end); after != holes_.end()) {
    end += after->second;
    remove_hole(after->first, after->second);
  }
  if (auto before = holes_.lower_bound(start); before != holes_.begin()) {
    --before;
    if (before->first + before->second == start) {
      start = before->first;
      remove_hole(before->first, before->second);
    }
  }
  add_hole(start, end - start);
}

void AddressSpace::add_hole(Address start, std::size_t size) {
  holes_.emplace(start, size);
  holes_by_size_.emplace(size, start);
  available_ += size;
}

void AddressSpace::remove_hole(Address start, std::size_t size) {
  holes_.erase(start);
  holes_by_size_.erase({size, start});
  available_ -= size;
}

}  // namespace softgpu
