#pragma once

#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

// A known issue with the configurations that it is known on. An empty list allows anything.
struct KnownIssueEntry {
  KnownIssue issue;
  std::string mpi;
  Strings versions;
  Strings ucx_versions;
  Strings stacks;
  Strings transports;
  Strings devices;
  Strings placements;
  Strings faults;
  Environment unless_environment;

  bool applies_to(const Configuration& configuration) const;
};

std::vector<KnownIssueEntry> read_known_issues(const fs::path& file, const Knowledge& knowledge);

}  // namespace gamut
