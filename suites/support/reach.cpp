#include "suites/support/reach.h"

#include <algorithm>

namespace gamut {
namespace {

// A pair keeps the level that it was first given.
Reach extended(Reach reach, const std::vector<MemoryPair>& pairs, Level level) {
  for (const MemoryPair pair : pairs) {
    const bool is_new = std::none_of(reach.begin(), reach.end(), [&](const PairAtLevel& earlier) {
      return earlier.pair.from == pair.from && earlier.pair.to == pair.to;
    });
    if (is_new) reach.push_back({pair, level});
  }
  return reach;
}

std::vector<MemoryPair> usual_pairs() {
  auto pairs = like_pairs_of({kAllMemory.begin(), kAllMemory.end()});
  pairs.insert(pairs.end(), {{Memory::host, Memory::device}, {Memory::device, Memory::host}});
  return pairs;
}

}  // namespace

std::vector<MemoryPair> pairs_of(const std::vector<Memory>& kinds) {
  std::vector<MemoryPair> pairs;
  for (const Memory from : kinds) {
    for (const Memory to : kinds) pairs.push_back({from, to});
  }
  return pairs;
}

std::vector<MemoryPair> like_pairs_of(const std::vector<Memory>& kinds) {
  std::vector<MemoryPair> pairs;
  pairs.reserve(kinds.size());
  for (const Memory kind : kinds) pairs.push_back({kind, kind});
  return pairs;
}

Reach host_and_device(Level first) {
  return extended({}, like_pairs_of({Memory::host, Memory::device}), first);
}

Reach narrowly(Level first) {
  return extended(host_and_device(first), usual_pairs(), Level::full);
}

Reach broadly(Level first) {
  Reach reach = extended(host_and_device(first), usual_pairs(), Level::standard);
  for (const Memory kind : kAllMemory) reach = extended(reach, pairs_of({Memory::host, kind}), Level::full);
  return extended(reach, pairs_of({Memory::managed, Memory::device, Memory::async}), Level::full);
}

Reach over(const std::vector<MemoryPair>& pairs, Level first) {
  Reach reach = extended({}, pairs, Level::standard);
  for (auto& [pair, level] : reach) {
    if (pair.from == pair.to && (pair.to == Memory::host || pair.to == Memory::device)) level = first;
  }
  return reach;
}

Reach alike(Reach reach) {
  const auto differs = [](const PairAtLevel& entry) { return entry.pair.from != entry.pair.to; };
  reach.erase(std::remove_if(reach.begin(), reach.end(), differs), reach.end());
  return reach;
}

}  // namespace gamut
