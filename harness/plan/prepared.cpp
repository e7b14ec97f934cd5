#include "harness/plan/prepared.h"

#include <fmt/format.h>

#include <sstream>

#include "harness/support/progress.h"

namespace gamut {
namespace {

std::vector<PlannedCase> list_cases(const fs::path& binary, const Environment& environment,
                                    const Strings& filters, const std::string& where,
                                    const Installation& installation) {
  LaunchRecipe recipe{{}, environment, {}};
  // The binary may link a driver that this machine lacks.
  if (!installation.softgpu.empty()) recipe.use_softgpu(installation.softgpu);
  const Captured listing = capture({{binary, "--gamut-list"}, merged(environment, recipe.rank_environment)});
  if (!listing.exit.ok())
    throw SetupError(fmt::format("{}: the suites do not start:\n{}", where, first_lines(listing.err, 8)));
  std::vector<PlannedCase> cases;
  std::istringstream lines(listing.out);
  for (PlannedCase planned; lines >> planned.ranks >> planned.name;) {
    if (filters.empty() || any_glob_matches(filters, planned.name)) cases.push_back(planned);
  }
  return cases;
}

}  // namespace

Strings Prepared::case_names() const {
  Strings names;
  for (const auto& [suite, listed] : cases) {
    for (const PlannedCase& planned : listed) names.push_back(planned.name);
  }
  return names;
}

Prepared prepare_stack(const StackSpec& spec, const Strings& suites, const Strings& filters,
                       const Knowledge& knowledge, const Installation& installation, unsigned parallel_jobs) {
  Prepared prepared;
  try {
    prepared.stack = find_stack(spec, knowledge, installation);
    prepared.built = build_suites(suites, *prepared.stack, spec, installation, parallel_jobs);
    Environment environment = prepared.stack->environment;
    if (spec.environment.contains("LD_LIBRARY_PATH"))
      environment["LD_LIBRARY_PATH"] = spec.environment.at("LD_LIBRARY_PATH");
    for (const std::string& suite : suites)
      prepared.cases[suite] =
          list_cases(prepared.built.at(suite).binary, environment, filters, spec.where, installation);
  } catch (const SetupError& error) {
    prepared.failure = error.what();
    announce(spec.name + " is blocked: " + prepared.failure);
  }
  return prepared;
}

Prepared prepare_driver_suite(const Strings& filters, const Installation& installation) {
  Prepared prepared;
  prepared.built[kDriverSuite].binary = installation.driver_suite;
  prepared.cases[kDriverSuite] =
      list_cases(installation.driver_suite, {}, filters, "the driver suite", installation);
  return prepared;
}

}  // namespace gamut
