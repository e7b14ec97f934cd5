#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// One shell line that runs these cases without the harness.
std::string reproducer(const WorkOrder& order, const Strings& cases);

}  // namespace gamut
