// Results whose file lists neither failures nor excuses have them worked out from what it does hold.
#pragma once

#include "harness/judge/result.h"

namespace gamut {

// The members of a stored case that `Excuse` sums up.
struct StoredFlags {
  bool is_expected = false;
  bool as_in_baseline = false;
  bool reported_fault = false;
};

// It leaves a result alone that lacks neither.
void reconstruct(CaseResult& result, const StoredFlags& flags);

}  // namespace gamut
