// What can be told of a glob of cases without the list of a suite's cases.
#pragma once

#include "harness/support/text.h"

namespace gamut {

inline std::string suite_of(const std::string& case_name) {
  return case_name.substr(0, case_name.find('/'));
}

inline bool may_match_in_suite(const std::string& pattern, const std::string& suite) {
  const std::string start = lower_case(pattern.substr(0, pattern.find_first_of("*?")));
  return start.starts_with(suite + "/") || (suite + "/").starts_with(start);
}

inline bool matches_whole_suite(const std::string& pattern, const std::string& suite) {
  return pattern.ends_with('*') && glob_matches(pattern, suite + "/");
}

}  // namespace gamut
