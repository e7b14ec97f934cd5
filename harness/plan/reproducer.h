#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// One shell line that runs these cases without the harness.
std::string reproducer(const WorkOrder& order, const Strings& cases);
std::string reproducer_of(const WorkOrder& order, const PlannedCase& planned);

// The configuration's, with what these cases need besides: more GPUs in sight, several jobs, the shell's
// limits.
LaunchRecipe recipe_for(const WorkOrder& order, const Strings& cases);

}  // namespace gamut
