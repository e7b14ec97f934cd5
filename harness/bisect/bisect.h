// `gamut bisect`. docs/bisect.md describes it.
#pragma once

#include "harness/bisect/request.h"
#include "harness/plan/planner.h"

namespace gamut {

// The statuses that `git bisect run` knows.
constexpr int kStepSkipped = 125;
constexpr int kStepAbandoned = 128;

// The matrix has one stack. Returns the exit status.
int bisect(const Matrix& matrix, const PlanOptions& options, const BisectRequest& request,
           const fs::path& out, const Knowledge& knowledge, const Installation& installation);

}  // namespace gamut
