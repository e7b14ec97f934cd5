#include "suites/support/catalog.h"

namespace gamut {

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

void Catalog::add(const std::string& family, Ranks ranks, const std::vector<MemoryPair>& pairs,
                  const std::function<void(Case&, MemoryPair)>& body) {
  for (const MemoryPair pair : pairs) {
    add({family + "/" + std::string(name(pair.from)) + "_to_" + std::string(name(pair.to)),
         ranks,
         {pair.from, pair.to},
         lives_on_device(pair.from) || lives_on_device(pair.to),
         [body, pair](Case& c) { body(c, pair); }});
  }
}

}  // namespace gamut
