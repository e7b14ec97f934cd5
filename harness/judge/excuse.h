// The one place that decides whether a result fails the run. docs/verdicts.md lists the excuses.
#pragma once

#include "harness/judge/result.h"
#include "harness/plan/plan.h"

namespace gamut {

// What bears on an excuse, besides the result and its configuration.
struct Circumstances {
  bool strict = false;                   // known defects excuse nothing
  bool is_left_out = false;              // ctest was told not to run the suite
  const CaseResult* baseline = nullptr;  // the same case in the run of --baseline
};

// Sets `required` and `excuse`, for a result that `identify` has seen.
void excuse(CaseResult& result, const Configuration& configuration, const Circumstances& circumstances);

// Whether the earlier result of a case had this failure of the later one too.
bool had_failure(const CaseResult& earlier, const Failure& failure, const CaseResult& later);

// A case of advice excuses what it checks. It excuses no crash, hang, misuse or error.
bool is_only_advice(const Failure& failure, const CaseResult& result);

}  // namespace gamut
