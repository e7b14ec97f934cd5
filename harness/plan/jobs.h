#pragma once

#include "harness/plan/inputs.h"
#include "harness/plan/prepared.h"

namespace gamut {

// A case that disrupts a node's own GPU is withheld for this reason, unless the user asks for it.
constexpr const char* kNeedsConsent =
    "it faults the GPU on purpose or may fill it, so it runs only with --disruptive";

// Returns a job for each of these suites that has a case on the configuration. A stack that could not be
// built gets jobs without cases. `index` is the configuration's place in the plan.
std::vector<Job> jobs_for(const Configuration& configuration, std::size_t index, const Strings& suites,
                          const Prepared& prepared, const PlanInputs& inputs);

// Returns the job as one of this configuration.
Job assigned_to(const Configuration& configuration, std::size_t index, Job job);

// Returns what the choice of suites and cases leaves out on this configuration.
LeftOut left_out_on(const Configuration& configuration, const Prepared& prepared, const DataFiles& data,
                    const Strings& all_suites);

}  // namespace gamut
