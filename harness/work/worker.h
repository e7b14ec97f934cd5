#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/plan.h"

namespace gamut {

void work(const WorkOrder& order, const fs::path& folder, const DataFiles& data);

}  // namespace gamut
