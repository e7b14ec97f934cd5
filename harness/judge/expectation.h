#pragma once

#include "harness/judge/result.h"
#include "harness/plan/plan.h"

namespace gamut {

// Sets whether the verdict was expected, from `require`, the known issues and what the user named.
void apply_expectations(CaseResult& result, const Configuration& configuration, bool strict);

// Whether the result, of a case that the issue covers, is the one that it describes.
bool predicts(const KnownIssue& issue, const CaseResult& result);

}  // namespace gamut
