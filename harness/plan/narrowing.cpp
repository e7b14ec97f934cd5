#include "harness/plan/narrowing.h"

#include "harness/plan/whole_machine.h"

namespace gamut {

LeftOut left_out_on(const Configuration& configuration, const Prepared& prepared,
                    const Strings& foreign_cases, const Strings& all_suites) {
  LeftOut left_out{.level = prepared.choice.whole_level()};
  for (const std::string& suite : all_suites) {
    const bool belongs_here = (suite != kDriverSuite) == configuration.has_mpi();
    if (belongs_here && !prepared.unchosen.contains(suite)) left_out.suites.insert(suite);
  }
  const auto exists_here = [&](const PlannedCase& planned) {
    return !any_glob_matches(foreign_cases, planned.name) && ranks_for(planned, configuration) != 0;
  };
  for (const auto& [suite, unchosen] : prepared.unchosen) {
    for (const PlannedCase& planned : unchosen)
      (exists_here(planned) ? left_out.cases : left_out.elsewhere).insert(planned.name);
    for (const PlannedCase& planned : prepared.cases.at(suite)) {
      if (!exists_here(planned)) left_out.elsewhere.insert(planned.name);
    }
  }
  for (const Word& pattern : prepared.choice.excludes) {
    const auto is_taken_out = [&](const std::string& name) { return glob_matches(pattern.text, name); };
    if (std::ranges::any_of(prepared.excluded_cases, is_taken_out)) left_out.excludes.insert(pattern.text);
  }
  return left_out;
}

}  // namespace gamut
