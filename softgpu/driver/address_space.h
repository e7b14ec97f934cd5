#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace softgpu {

using Address = std::uintptr_t;

constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

// Device addresses, carved from one reservation that the host can neither read nor write. Freed addresses
// are handed out again, as a GPU's are.
class AddressSpace {
 public:
  static constexpr std::size_t kAlignment = 512;

  explicit AddressSpace(std::size_t capacity);
  ~AddressSpace();
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;

  std::optional<Address> take(std::size_t size);
  void give_back(Address start, std::size_t size);

  bool contains(Address address) const { return address - base_ < capacity_; }
  std::size_t available() const { return available_; }

 private:
  void add_hole(Address start, std::size_t size);
  void remove_hole(Address start, std::size_t size);

  Address base_ = 0;
  std::size_t capacity_ = 0;
  std::size_t available_ = 0;
  std::map<Address, std::size_t> holes_;
  std::set<std::pair<std::size_t, Address>> holes_by_size_;
};

}  // namespace softgpu
