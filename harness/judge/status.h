// Only this file turns what a command found into its exit status.
#pragma once

#include "harness/model/results.h"

namespace gamut {

enum ExitStatus { kAsExpected = 0, kUnexpected = 1, kBadInput = 2, kNothingTested = 3 };

struct Conclusion {
  bool has_evidence = false;  // Some case came to a verdict about the stack.
  bool has_pass = false;
  bool has_unexpected = false;
  bool has_unmet = false;  // Something that the user demanded does not hold.

  void add(const CaseResult& result);
  void add(const Conclusion& other);
};

// Whether the run misses its baseline, its acceptance file, or a glob of `require` that matches no case.
bool has_unmet_demand(const RunFacts& results);

Conclusion conclusion_of(const SuiteResults& suite);
Conclusion conclusion_of(const Results& results);
// This is for a run whose cases were not kept. `of_cases` has the conclusion of each configuration's cases.
Conclusion conclusion_of(const Results& results, const std::vector<Conclusion>& of_cases);

ExitStatus exit_status(const Conclusion& conclusion);
inline ExitStatus exit_status(const Results& results) {
  return exit_status(conclusion_of(results));
}

}  // namespace gamut
