#pragma once

#include "harness/plan/inputs.h"
#include "harness/plan/prepared.h"

namespace gamut {

// Returns a job for each of these suites that has a case on the configuration. A stack that could not be
// built gets jobs without cases. `index` is the configuration's place in the plan.
std::vector<Job> jobs_for(const Configuration& configuration, std::size_t index, const Strings& suites,
                          const Prepared& prepared, const PlanInputs& inputs);

// Returns what the choice of suites and cases leaves out on this configuration.
LeftOut left_out_on(const Configuration& configuration, const Prepared& prepared, const DataFiles& data,
                    const Strings& all_suites);

}  // namespace gamut
