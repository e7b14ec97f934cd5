#include "harness/plan/patterns.h"

#include "harness/model/case_names.h"
#include "harness/support/errors.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

bool matches_chosen(const std::string& pattern, const Prepared& prepared) {
  return matches_any(pattern, prepared.case_names()) || matches_any(pattern, prepared.excluded_cases);
}

std::optional<std::string> excluded_requirement(const Word& pattern, const Prepared& prepared) {
  Strings names = prepared.excluded_cases;
  std::erase_if(names, [&](const std::string& name) { return !glob_matches(pattern.text, name); });
  if (names.empty()) return std::nullopt;
  return fmt::format("{}: require '{}' names {}, which the run excludes; --no-require waives it",
                     pattern.where, printable(pattern.text), some_of(names, 1));
}

}  // namespace

bool matches_any(const std::string& pattern, const Strings& names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return glob_matches(pattern, name); });
}

void check_filters(const Strings& filters, const RunCases& cases, Level level) {
  if (!cases.stack.failure.empty()) return;
  for (const std::string& filter : filters) {
    if (matches_chosen(filter, cases.stack) || matches_chosen(filter, cases.driver)) continue;
    const std::string problem = fmt::format("--filter '{}' matches no case", filter);
    if (matches_any(filter, cases.stack.deeper_cases) || matches_any(filter, cases.driver.deeper_cases))
      throw InputError(fmt::format("{} of the level {}; add --level {}", problem, name(level),
                                   level == Level::standard ? "full" : "standard, or full"));
    throw InputError(problem + "; `gamut list --cases` prints their names");
  }
}

void check_excludes(const std::vector<Word>& excludes, const RunCases& cases, const Strings& all_suites) {
  if (!cases.stack.failure.empty()) return;
  for (const Word& pattern : excludes) {
    const auto may_hold_a_match = [&](const std::string& suite) {
      const bool is_listed = cases.stack.unchosen.contains(suite) || cases.driver.unchosen.contains(suite);
      return !is_listed && may_match_in_suite(pattern.text, suite);
    };
    if (matches_any(pattern.text, cases.stack.listed_cases) ||
        matches_any(pattern.text, cases.driver.listed_cases) ||
        std::ranges::any_of(all_suites, may_hold_a_match))
      continue;
    const std::string source = pattern.where == kExcludeFlag ? pattern.where : pattern.where + ": exclude";
    throw InputError(fmt::format("{} '{}' matches no case; `gamut list --cases` prints their names", source,
                                 printable(pattern.text)));
  }
}

void check_own_excludes(const StackSpec& spec, const Prepared& prepared, Strings all_suites) {
  std::erase(all_suites, kDriverSuite);
  check_excludes(spec.exclude, {prepared, Prepared()}, all_suites);
}

Strings unmatched_requirements(const StackSpec& spec, const RunCases& cases, const Matrix& matrix,
                               const Strings& all_suites, bool is_filtered) {
  const bool is_blocked = !cases.stack.failure.empty();
  const Strings own = is_blocked ? Strings() : cases.stack.case_names();
  Strings problems;
  for (const Word& pattern : spec.require) {
    const std::string suite = lower_case(pattern.text.substr(0, pattern.text.find('/')));
    const bool is_of_driver = is_about_driver_suite(pattern.text);
    if (const auto excluded = excluded_requirement(pattern, is_of_driver ? cases.driver : cases.stack)) {
      problems.push_back(*excluded);
      continue;
    }
    const Strings names = is_of_driver ? cases.driver.case_names() : own;
    if (matches_any(pattern.text, names)) continue;
    const bool is_left_out = contains(all_suites, suite) && !contains(matrix.suites, suite);
    std::string& problem = problems.emplace_back(
        fmt::format("{}: require '{}' matches no case of this run", pattern.where, printable(pattern.text)));
    if (is_blocked) problem += ", because " + spec.name + " is blocked";
    if (matches_any(pattern.text, cases.stack.deeper_cases))
      problem += ", whose level is " + name(matrix.level);
    if (is_left_out) problem += ", which leaves out " + suite;
    if (!is_left_out && !names.empty()) problem += "; the nearest is '" + nearest(pattern.text, names) + "'";
    if (is_left_out || is_filtered) problem += "; --no-require waives it for a narrowed run";
  }
  return problems;
}

}  // namespace gamut
