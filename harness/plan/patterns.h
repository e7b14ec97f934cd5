// These functions report each pattern of the user's that matches no case of a run.
#pragma once

#include "harness/plan/prepared.h"

namespace gamut {

constexpr const char* kExcludeFlag = "--exclude";

// The driver suite's cases belong to every stack's run.
struct RunCases {
  const Prepared& stack;
  const Prepared& driver;
};

bool matches_any(const std::string& pattern, const Strings& names);

bool is_about_driver_suite(const std::string& pattern);

void check_filters(const Strings& filters, const RunCases& cases, Level level);

// These throw InputError for a pattern that matches no case of any level. A pattern that may match in a suite
// whose cases were not listed is let through.
void check_excludes(const std::vector<Word>& excludes, const RunCases& cases, const Strings& all_suites);
void check_own_excludes(const StackSpec& spec, const Prepared& prepared, Strings all_suites);

Strings unmatched_requirements(const StackSpec& spec, const RunCases& cases, const Matrix& matrix,
                               const Strings& all_suites, bool is_filtered);

}  // namespace gamut
