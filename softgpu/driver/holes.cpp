#include "driver/holes.h"

namespace softgpu {

std::optional<Address> Holes::take(std::size_t size) {
  const auto best = by_size_.lower_bound({size, 0});
  if (best == by_size_.end()) return std::nullopt;
  const auto [hole_size, start] = *best;
  remove(start, hole_size);
  if (hole_size > size) add(start + size, hole_size - size, start + size, start + hole_size);
  return start;
}

void Holes::add(Address start, std::size_t size, Address floor, Address ceiling) {
  Address end = start + size;
  if (const auto after = by_start_.find(end); end != ceiling && after != by_start_.end()) {
    end += after->second;
    remove(after->first, after->second);
  }
  if (auto before = by_start_.lower_bound(start); start != floor && before != by_start_.begin()) {
    --before;
    if (before->first + before->second == start) {
      start = before->first;
      remove(before->first, before->second);
    }
  }
  by_start_.emplace(start, end - start);
  by_size_.emplace(end - start, start);
}

void Holes::remove(Address start, std::size_t size) {
  by_start_.erase(start);
  by_size_.erase({size, start});
}

}  // namespace softgpu
