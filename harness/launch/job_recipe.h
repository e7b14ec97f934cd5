#pragma once

#include "harness/model/plan.h"

namespace gamut {

// Returns how many ranks a case takes on this configuration, or 0 if the placement leaves it nothing to test.
int ranks_for(const PlannedCase& planned, const Configuration& configuration);

using CaseList = std::vector<const PlannedCase*>;

CaseList cases_named(const Job& job, const Strings& names);

// Returns the configuration's recipe, with what these cases need besides, such as more nodes or several jobs.
LaunchRecipe recipe_for(const WorkOrder& order, const CaseList& cases);

// Returns one shell line that runs these cases without the harness.
std::string reproducer(const WorkOrder& order, const CaseList& chosen);

}  // namespace gamut
