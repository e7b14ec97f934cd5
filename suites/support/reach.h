// Which kinds of memory a family of cases runs on, and from which level.
#pragma once

#include <vector>

#include "kernels/memory.h"

namespace gamut {

// Each level includes the cases of the levels before it.
enum class Level { smoke, standard, full };

struct MemoryPair {
  Memory from;
  Memory to;
};

// Returns every ordered pair of `kinds`.
std::vector<MemoryPair> pairs_of(const std::vector<Memory>& kinds);

// Pairs each kind with itself.
std::vector<MemoryPair> like_pairs_of(const std::vector<Memory>& kinds);

struct PairAtLevel {
  MemoryPair pair;
  Level level;
};
using Reach = std::vector<PairAtLevel>;

// In the next four functions, host_to_host and device_to_device start at the level `first`.

// Has only host_to_host and device_to_device.
Reach host_and_device(Level first = Level::standard);
// Suits a variant of a call. `full` adds each other kind with itself, and host with device both ways.
Reach narrowly(Level first = Level::standard);
// Suits the plain use of a call. It has the pairs of narrowly() at `standard`. `full` adds each kind with
// host, and all pairs of managed, device and async.
Reach broadly(Level first = Level::standard);
// Has the given pairs, which otherwise start at `standard`.
Reach over(const std::vector<MemoryPair>& pairs, Level first = Level::standard);

// Drops the pairs of two different kinds, for a case that has only one buffer.
Reach alike(Reach reach);

}  // namespace gamut
