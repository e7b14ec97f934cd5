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

// Fills in a glob of harness/data/cases.toml.
inline std::string on_memory(const std::string& pattern, const std::string& kind) {
  return replaced(pattern, "{memory}", kind);
}

// A stored result omits its kinds of memory if its name spells them, as .../device_to_async does.
inline Strings memory_by_name(const std::string& case_name) {
  const std::size_t from = case_name.rfind('/') + 1;
  const std::size_t to = case_name.find("_to_", from);
  return to == std::string::npos ? Strings()
                                 : Strings{case_name.substr(from, to - from), case_name.substr(to + 4)};
}

}  // namespace gamut
