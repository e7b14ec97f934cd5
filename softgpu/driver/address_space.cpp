#include "driver/address_space.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>

namespace softgpu {
namespace {

// Under `ulimit -v`, most of what is allowed has to be left to the program.
std::size_t wanted_capacity() {
  constexpr std::size_t kMost = std::size_t{128} << 30;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return std::min<std::size_t>(kMost, limit.rlim_cur / 8);
}

}  // namespace

AddressSpace::AddressSpace(std::size_t divisor) {
  for (std::size_t size = wanted_capacity() / divisor; size > 2 * kGranule; size /= 2) {
    void* reservation = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reservation == MAP_FAILED) continue;
    base_ = round_up(reinterpret_cast<Address>(reservation), kGranule);
    capacity_ = (size / kGranule - 1) * kGranule;
    holes_.add(base_, capacity_);
    return;
  }
}

std::optional<Address> AddressSpace::take(std::size_t size, std::size_t alignment) {
  if (size > capacity_ || alignment > capacity_) return std::nullopt;
  size = round_up(size, kGranule);
  alignment = std::max(alignment, kGranule);
  const std::size_t slack = alignment - kGranule;
  const auto taken = holes_.take(size + slack);
  if (!taken) return std::nullopt;
  const Address start = round_up(*taken, alignment);
  const std::size_t lead = start - *taken;
  if (lead != 0) holes_.add(*taken, lead);
  if (lead != slack) holes_.add(start + size, slack - lead);
  return start;
}

}  // namespace softgpu
