#pragma once

#include "harness/judge/result.h"
#include "harness/knowledge/knowledge.h"
#include "harness/launch/launch.h"

namespace gamut {

// The outside world, which tests replace.
struct SchedulerPorts {
  std::function<Transcript(int ranks, const Strings& cases, const LaunchHooks&)> launch;
  // Gets each result as soon as there is one. A later result for a case replaces an earlier one.
  std::function<void(const CaseResult&)> record;
};

// Runs a job's cases in as few launches as will show which case caused what. docs/verdicts.md has the method.
void run_cases(const WorkOrder& order, const Knowledge& knowledge, const SchedulerPorts& ports);

}  // namespace gamut
