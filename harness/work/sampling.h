// Which cases need not cost a launch each, because a known defect says how they end.
#pragma once

#include "harness/judge/result.h"
#include "harness/plan/plan.h"

namespace gamut {

// The cases of a job that one known defect covers. The rest get launches of their own only if the sample does
// not end as predicted.
struct SampledFamily {
  const KnownDefect* defect;
  Strings sample;
  Strings rest;
};

// None at the level `full`, or with --strict. A required case is always in the sample.
std::vector<SampledFamily> sampled_families(const WorkOrder& order);

// Whether a result of the sample may stand for the rest. One that got as far as a check of its data may not,
// since the rest would get that far too.
bool bears_out(const CaseResult& result, const KnownDefect& defect);

// What a case of the rest gets, with the verdict that its sample had.
CaseResult sampled_out(const std::string& case_name, const SampledFamily& family, Verdict predicted);

}  // namespace gamut
