// Which cases need not cost a launch each, because a known issue says how they end.
#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// The cases of a job that one known issue covers. The rest run only if the sample does not end as predicted.
struct SampledFamily {
  const KnownIssue* issue;
  Strings sample;
  Strings rest;
};

// None at the level `full`, or with --strict. A required case is always in the sample.
std::vector<SampledFamily> sampled_families(const WorkOrder& order);

}  // namespace gamut
