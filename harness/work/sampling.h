#pragma once

#include "harness/work/error_tracer.h"

namespace gamut {

struct SampledFamily {
  const KnownDefect* defect;
  Strings sample;
  Strings rest;
};

// Each family is the cases that one known defect covers. There are none at the level `full`, or with
// --strict. A required case is always in the sample.
std::vector<SampledFamily> sampled_families(const WorkOrder& order);

// Call this after the sample has run. If it ended as predicted, this gives the rest of the family its
// results. A case that gets none here runs as any other.
void judge_by_sample(const SampledFamily& family, JobState& job, const ErrorTracer& tracer);

}  // namespace gamut
