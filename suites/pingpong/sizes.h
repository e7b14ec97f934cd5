// Message sizes, chosen around the points where MPIs change protocol.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>
#include <sstream>
#include <stdexcept>

#include "kernels/memory.h"
#include "suites/support/protocol.h"

namespace gamut {

using Sizes = std::set<std::size_t>;

// The default eager, fragment and rendezvous limits of Open MPI's sm, smcuda and tcp, of UCX's shared memory
// and tcp, and of MPICH.
constexpr std::array<std::size_t, 9> kProtocolLimits{128,    4_KiB,  8_KiB,   8256,   16_KiB,
                                                     32_KiB, 64_KiB, 128_KiB, 192_KiB};

// A sweep gives the limits that the stack really has.
inline Sizes protocol_limits() {
  const char* given = std::getenv(protocol::kMessageLimits);
  if (given == nullptr || *given == '\0') return {kProtocolLimits.begin(), kProtocolLimits.end()};
  Sizes limits;
  std::istringstream list(given);
  for (std::string word; std::getline(list, word, ',');) {
    char* end = nullptr;
    const std::size_t limit = std::strtoull(word.c_str(), &end, 10);
    if (*end != '\0' || limit == 0 || limit > 64_MiB)
      throw std::runtime_error(std::string(protocol::kMessageLimits) + " has '" + word +
                               "', which is not a number of bytes from 1 to 67108864");
    limits.insert(limit);
  }
  return limits;
}

// The sizes go from 0 to 4 MiB, with both sides of each limit and of each power of two. UCX computes its
// thresholds, and the powers of two bracket them wherever they fall.
inline Sizes sweep_sizes() {
  Sizes sizes;
  const auto add_around = [&](std::size_t size) { sizes.insert({size - 1, size, size + 1}); };
  for (std::size_t size = 1; size <= 4_MiB; size *= 2) add_around(size);
  for (const std::size_t limit : protocol_limits()) add_around(limit);
  return sizes;
}

// A limit includes a header of unknown size, so this returns every size from one header below each limit to
// just above it.
inline Sizes sizes_at_limits() {
  constexpr std::size_t kLargestHeader = 96;
  Sizes sizes;
  for (const std::size_t limit : protocol_limits()) {
    for (std::size_t size = limit - std::min(limit, kLargestHeader); size <= limit + 1; ++size)
      sizes.insert(size);
  }
  return sizes;
}

// Returns one odd size for each protocol: short, eager, rendezvous, and a pipeline of many fragments.
inline Sizes one_size_per_protocol() {
  return {1, 61, 3001, 20_KiB + 3, 300_KiB + 5, 2_MiB + 7};
}

}  // namespace gamut
