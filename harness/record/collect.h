#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/results.h"

namespace gamut {

// What it means that a job never started. It was left out on purpose only if CTest has run to its end.
enum class Unstarted { missing, left_out };

// These merge the journals with the plan. A planned case that its journal lacks is `blocked`.
SuiteResults collect_suite(const WorkOrder& order, const fs::path& job_folder, const DataFiles& data,
                           Unstarted unstarted = Unstarted::missing);
Results collect_results(const Plan& plan, const fs::path& out, const DataFiles& data, Unstarted unstarted);

}  // namespace gamut
