#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/plan.h"

namespace gamut {

// Runs a job, and keeps its journal and its log in `folder`. With a pool of cores, launches run side by side.
void work(const WorkOrder& order, const fs::path& folder, const DataFiles& data,
          const fs::path& core_pool = {});

// Runs the cases of a finished job again, until each has had its runs. No failure is lost to a later pass.
void soak(const WorkOrder& order, SoakRound round, const fs::path& folder, const DataFiles& data,
          const fs::path& core_pool = {});

}  // namespace gamut
