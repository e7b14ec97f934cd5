#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/pattern.h"

namespace gamut {

// Gives the same numbers on every rank and with every standard library, unlike <random>'s distributions.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t next() { return (words_.word(drawn_++) ^ seed_) * (seed_ | 1); }
  // These two take the high bits, which are the well-mixed ones.
  std::uint64_t below(std::uint64_t limit) { return limit == 0 ? 0 : up_to(limit - 1); }
  std::uint64_t up_to(std::uint64_t most) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::uint64_t>(Wide{next()} * (Wide{most} + 1) >> 64);
  }
  long between(long least, long most) { return least + static_cast<long>(up_to(most - least)); }

 private:
  Pattern words_{0, 0, 0};
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

template <typename Item>
void shuffle(std::vector<Item>& items, Random& random) {
  for (std::size_t i = 1; i < items.size(); ++i) std::swap(items[i], items[random.up_to(i)]);
}

}  // namespace gamut
