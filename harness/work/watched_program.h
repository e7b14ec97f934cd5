#pragma once

#include "harness/data_files/data_files.h"
#include "harness/launch/program_launch.h"
#include "harness/model/results.h"

namespace gamut {

// Runs a user's program under each configuration in turn, as the one case of a suite named watch. The logs go
// to `out`, unless that is empty.
Results watch(const Plan& plan, const WatchRequest& request, const fs::path& out, const DataFiles& data,
              const Installation& installation);

}  // namespace gamut
