// The cases that take a rank on every node or GPU.
#pragma once

#include "harness/plan/plan.h"

namespace gamut {

constexpr const char* kFabricSuite = "fabric";

// How many ranks a case takes on this configuration; 0 if the placement leaves it nothing to test.
int ranks_for(const PlannedCase& planned, const Configuration& configuration);

// Spreads a launch of these cases over all that they take, and tells them so.
void take_whole_machine(LaunchRecipe& recipe, const WorkOrder& order, const Strings& cases);

}  // namespace gamut
