#pragma once

#include "harness/judge/result.h"
#include "harness/plan/plan.h"

namespace gamut {

// Sets whether the verdict was expected, from `require`, the known issues and what the user named.
void apply_expectations(CaseResult& result, const Configuration& configuration, bool strict);

}  // namespace gamut
