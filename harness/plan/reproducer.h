#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// One shell line that runs these cases without the harness.
std::string reproducer(const WorkOrder& order, const Strings& cases);

// The configuration's, with more GPUs in sight for a case that needs them.
LaunchRecipe recipe_for(const WorkOrder& order, const Strings& cases);

}  // namespace gamut
