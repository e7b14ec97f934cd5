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

// Holds the free ranges of addresses. The smallest range that fits is used, so a freed address soon comes
// again, as on a GPU.
class Holes {
 public:
  std::optional<Address> take(std::size_t size);
  // Joins the range with its neighbours, but not across `floor` or `ceiling`.
  void add(Address start, std::size_t size, Address floor = 0, Address ceiling = 0);
  // The range must be exactly one whole hole.
  void remove(Address start, std::size_t size);

 private:
  std::map<Address, std::size_t> by_start_;
  std::set<std::pair<std::size_t, Address>> by_size_;
};

}  // namespace softgpu
