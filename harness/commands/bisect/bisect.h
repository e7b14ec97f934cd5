#pragma once

#include "harness/commands/bisect/request.h"
#include "harness/pipeline/selection.h"

namespace gamut {

// `git bisect run` understands these statuses.
constexpr int kStepSkipped = 125;
constexpr int kStepAbandoned = 128;

// The matrix has one stack. docs/bisect.md describes the search.
int bisect(const Matrix& matrix, const PlanOptions& options, const BisectRequest& request,
           const fs::path& out, const Context& context);

int bisect_command(Arguments arguments, BisectRequest request);

}  // namespace gamut
