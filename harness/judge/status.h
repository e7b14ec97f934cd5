// The one place that turns what a command found into its exit status.
#pragma once

#include "harness/judge/result.h"

namespace gamut {

enum ExitStatus { kAsExpected = 0, kUnexpected = 1, kBadInput = 2, kNothingTested = 3 };

// Of a run, a suite, a comparison or an acceptance.
struct Conclusion {
  bool has_evidence = false;  // some case came to a verdict about the stack
  bool has_pass = false;
  bool has_unexpected = false;  // a result with no excuse
  bool has_unmet = false;       // something that the user demanded does not hold

  void add(const CaseResult& result);
  void add(const Conclusion& other);
};

ExitStatus exit_status(const Conclusion& conclusion);

}  // namespace gamut
