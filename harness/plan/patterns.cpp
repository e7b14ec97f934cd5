#include "harness/plan/patterns.h"

#include <fmt/format.h>

namespace gamut {

bool matches_any(const std::string& pattern, const Strings& names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return glob_matches(pattern, name); });
}

void check_filters(const Strings& filters, const RunCases& cases, const std::string& level) {
  if (!cases.stack.failure.empty()) return;
  for (const std::string& filter : filters) {
    if (matches_any(filter, cases.stack.case_names()) || matches_any(filter, cases.driver.case_names()))
      continue;
    const std::string problem = fmt::format("--filter '{}' matches no case", filter);
    if (matches_any(filter, cases.stack.deeper_cases) || matches_any(filter, cases.driver.deeper_cases))
      throw InputError(fmt::format("{} of the level {}; add --level {}", problem, level,
                                   level == kStandard ? kFull : "standard, or full"));
    throw InputError(problem + "; `gamut list --cases` prints their names");
  }
}

Strings unmatched_requirements(const StackSpec& spec, const RunCases& cases, const Matrix& matrix,
                               const Strings& all_suites, bool is_filtered) {
  const bool is_blocked = !cases.stack.failure.empty();
  const Strings own = is_blocked ? Strings() : cases.stack.case_names();
  Strings problems;
  for (const Word& pattern : spec.require) {
    const std::string suite = lower_case(pattern.text.substr(0, pattern.text.find('/')));
    const Strings names = suite.starts_with(kDriverSuite) ? cases.driver.case_names() : own;
    if (matches_any(pattern.text, names)) continue;
    const bool is_left_out = contains(all_suites, suite) && !contains(matrix.suites, suite);
    std::string& problem = problems.emplace_back(
        fmt::format("{}: require '{}' matches no case of this run", pattern.where, printable(pattern.text)));
    if (is_blocked) problem += ", because " + spec.name + " is blocked";
    if (matches_any(pattern.text, cases.stack.deeper_cases)) problem += ", whose level is " + matrix.level;
    if (is_left_out) problem += ", which leaves out " + suite;
    if (!is_left_out && !names.empty()) problem += "; the nearest is '" + nearest(pattern.text, names) + "'";
    if (is_left_out || is_filtered) problem += "; --no-require waives it for a narrowed run";
  }
  return problems;
}

}  // namespace gamut
