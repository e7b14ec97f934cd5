#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// Such a case has a rank on every node of its placement.
inline bool is_for_each_node(const std::string& case_name) {
  return case_name.starts_with("bootstrap/got/");
}

// One shell line that runs these cases without the harness.
std::string reproducer(const WorkOrder& order, const Strings& cases);

// The configuration's, with what these cases need besides: more GPUs in sight, several jobs, the shell's
// limits.
LaunchRecipe recipe_for(const WorkOrder& order, const Strings& cases);

}  // namespace gamut
