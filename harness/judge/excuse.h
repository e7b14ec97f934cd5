// Only this file decides whether a result fails the run. docs/verdicts.md lists the excuses.
#pragma once

#include "harness/model/configuration.h"
#include "harness/model/result.h"

namespace gamut {

struct Circumstances {
  bool strict = false;                   // Known defects excuse nothing.
  bool is_left_out = false;              // CTest was told not to run the suite.
  const CaseResult* baseline = nullptr;  // This is the same case in the run of --baseline.
};

void excuse(CaseResult& result, const Configuration& configuration, const Circumstances& circumstances);

bool had_failure(const CaseResult& earlier, const Failure& failure, const CaseResult& later);

// A case of advice excuses what it checks. It excuses no crash, hang, misuse or error.
bool is_only_advice(const Failure& failure, const CaseResult& result);

}  // namespace gamut
