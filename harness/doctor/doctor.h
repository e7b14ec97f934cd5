// A quick look at this machine and at each stack.
#pragma once

#include "harness/plan/planner.h"
#include "harness/record/results.h"

namespace gamut {

// Prints as it goes.
ExitStatus doctor(Matrix matrix, PlanOptions options, const Knowledge& knowledge,
                  const Installation& installation);

}  // namespace gamut
