#pragma once

#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

// Runs one job, journaling its results and logging its launches in `folder`.
void work(const WorkOrder& order, const fs::path& folder, const Knowledge& knowledge);

}  // namespace gamut
