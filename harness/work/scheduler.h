#pragma once

#include "harness/work/job_state.h"

namespace gamut {

// Runs a job's cases in as few launches as will show which case caused what. docs/verdicts.md has the method.
void run_cases(const WorkOrder& order, const DataFiles& data, const SchedulerPorts& ports);

}  // namespace gamut
