#pragma once

#include "driver/holes.h"

namespace softgpu {

// A granule is a GPU's page: the unit in which it maps, shares and counts memory.
constexpr std::size_t kGranule = std::size_t{2} << 20;

// Device addresses, carved in granules from one reservation that the host can neither read nor write.
class AddressSpace {
 public:
  // The space gets this fraction of the usual size.
  explicit AddressSpace(std::size_t divisor = 1);
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;

  // `alignment` is a power of two.
  std::optional<Address> take(std::size_t size, std::size_t alignment = kGranule);
  void give_back(Address start, std::size_t size) { holes_.add(start, round_up(size, kGranule)); }

  bool contains(Address address) const { return address - base_ < capacity_; }

 private:
  Address base_ = 0;
  std::size_t capacity_ = 0;
  Holes holes_;
};

}  // namespace softgpu
