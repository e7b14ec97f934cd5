// A suite's list of cases. Nothing here needs MPI, so the list can be printed without launching.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/memory.h"

namespace gamut {

class Case;

struct Ranks {
  int count;
};

struct MemoryPair {
  Memory from;
  Memory to;
};

// Every ordered pair of `kinds`.
std::vector<MemoryPair> pairs_of(const std::vector<Memory>& kinds);

// Each kind with itself.
std::vector<MemoryPair> like_pairs_of(const std::vector<Memory>& kinds);

struct CaseDefinition {
  std::string name;  // suite/family/variant
  Ranks ranks;
  std::vector<Memory> memory;  // the kinds that it allocates
  bool needs_gpu_aware_mpi;
  std::function<void(Case&)> body;
  int gpus = 0;  // that one rank has to see, where it needs several
};

class Catalog {
 public:
  void add(CaseDefinition definition) { cases_.push_back(std::move(definition)); }

  // One case for each pair, named like `family`/device_to_async, that hands both kinds to MPI.
  void add(const std::string& family, Ranks ranks, const std::vector<MemoryPair>& pairs,
           const std::function<void(Case&, MemoryPair)>& body);

  const std::vector<CaseDefinition>& cases() const { return cases_; }

 private:
  std::vector<CaseDefinition> cases_;
};

// Each suite defines this.
void define_cases(Catalog& catalog);

}  // namespace gamut
