// Which kinds of memory a family of cases runs on, and from which depth.
#pragma once

#include <vector>

#include "kernels/memory.h"

namespace gamut {

// Each includes those before it.
enum class Level { smoke, standard, full };

struct MemoryPair {
  Memory from;
  Memory to;
};

// Every ordered pair of `kinds`.
std::vector<MemoryPair> pairs_of(const std::vector<Memory>& kinds);

// Each kind with itself.
std::vector<MemoryPair> like_pairs_of(const std::vector<Memory>& kinds);

struct PairAtLevel {
  MemoryPair pair;
  Level level;
};
using Reach = std::vector<PairAtLevel>;

// In these four, host_to_host and device_to_device start at the level `first`.

// Those two alone.
Reach host_and_device(Level first = Level::standard);
// For a variant of a call. At `full`, also the other like pairs, and host with device both ways.
Reach narrowly(Level first = Level::standard);
// For a call's plain use. All of those are `standard`; `full` adds each kind with host, and a few more.
Reach broadly(Level first = Level::standard);
// The given pairs, the others of which are `standard`.
Reach over(const std::vector<MemoryPair>& pairs, Level first = Level::standard);

// For a case with one buffer: without the pairs of two kinds.
Reach alike(Reach reach);

}  // namespace gamut
