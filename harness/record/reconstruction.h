// If a file of results lists neither failures nor excuses, both are worked out from what it does hold.
#pragma once

#include "harness/record/summaries.h"

namespace gamut {

void reconstruct(CaseResult& result, const CaseSummary& flags);

}  // namespace gamut
