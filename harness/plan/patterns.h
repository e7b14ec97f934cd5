// Holds the user's patterns against the cases of a run, so that one which matches nothing is never silent.
#pragma once

#include "harness/plan/plan.h"
#include "harness/plan/prepared.h"

namespace gamut {

// The driver suite's cases belong to every stack's run.
struct RunCases {
  const Prepared& stack;
  const Prepared& driver;
};

bool matches_any(const std::string& pattern, const Strings& names);

// Throws InputError.
void check_filters(const Strings& filters, const RunCases& cases, const std::string& level);

// A sentence for each pattern of the stack's `require` that matches no case.
Strings unmatched_requirements(const StackSpec& spec, const RunCases& cases, const Matrix& matrix,
                               const Strings& all_suites, bool is_filtered);

}  // namespace gamut
