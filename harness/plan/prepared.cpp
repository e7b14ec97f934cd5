#include "harness/plan/prepared.h"

#include <fmt/format.h>

#include <sstream>

#include "harness/support/progress.h"

namespace gamut {
namespace {

bool is_within(const std::string& level, const std::string& limit) {
  const Strings levels = level_choices();
  return std::ranges::find(levels, level) <= std::ranges::find(levels, limit);
}

// Filters spare the compiling of suites whose cases they cannot match.
bool may_match(const Strings& filters, const std::string& suite) {
  return filters.empty() || std::ranges::any_of(filters, [&](const std::string& filter) {
           const std::string start = lower_case(filter.substr(0, filter.find_first_of("*?")));
           return start.starts_with(suite + "/") || (suite + "/").starts_with(start);
         });
}

void list_cases(Prepared& prepared, const std::string& suite, const Environment& environment,
                const CaseChoice& choice, const std::string& where, const Installation& installation) {
  LaunchRecipe recipe{{}, environment, {}};
  // The binary may link a driver that this machine lacks.
  if (!installation.softgpu.empty()) recipe.use_softgpu(installation.softgpu);
  const Captured listing = capture({{prepared.built.at(suite).binary, "--gamut-list"},
                                    merged(environment, recipe.rank_environment),
                                    {},
                                    gtest_variables()});
  if (!listing.exit.ok())
    throw SetupError(fmt::format("{}: the suites do not start:\n{}", where, first_lines(listing.err, 8)));
  int number = 0;
  for (const std::string& line : split(listing.out, '\n')) {
    std::istringstream words(line);
    PlannedCase planned;
    std::string level;
    if (!(words >> planned.ranks >> planned.name >> level >> planned.gpus >> planned.owns_launch >>
          planned.advice >> planned.is_unsupported >> planned.needs_gpu_aware_mpi >> planned.leaves_file >>
          planned.section))
      continue;  // the stack's own chatter
    if (!planned.name.starts_with(suite + "/"))
      throw SetupError(fmt::format("the name of the case '{}' has to start with its suite's: '{}/'",
                                   printable(planned.name), suite));
    planned.number = ++number;
    if (planned.section == "-") planned.section.clear();
    for (std::string call; words >> call && !call.starts_with('+');) planned.calls.push_back(call);
    if (!choice.filters.empty() && !any_glob_matches(choice.filters, planned.name)) continue;
    is_within(level, choice.level) ? prepared.cases[suite].push_back(planned)
                                   : prepared.deeper_cases.push_back(planned.name);
  }
  if (number == 0)
    throw SetupError(prepared.built.at(suite).binary.string() + " lists no cases; is it a suite of Gamut's?");
}

}  // namespace

Strings Prepared::case_names() const {
  Strings names;
  for (const auto& [suite, listed] : cases) {
    for (const PlannedCase& planned : listed) names.push_back(planned.name);
  }
  return names;
}

Prepared prepare_stack(const StackSpec& spec, Strings suites, const CaseChoice& choice,
                       const Knowledge& knowledge, const Installation& installation, unsigned parallel_jobs) {
  Prepared prepared;
  for (const std::string& suite : suites) prepared.cases[suite] = {};
  std::erase_if(suites, [&](const std::string& suite) { return !may_match(choice.filters, suite); });
  try {
    prepared.stack = find_stack(spec, knowledge, installation);
    prepared.built = build_suites(suites, *prepared.stack, spec, installation, parallel_jobs);
    const Environment environment = prepared.stack->loader_environment(spec);
    for (const std::string& suite : suites)
      list_cases(prepared, suite, environment, choice, spec.where, installation);
  } catch (const SetupError& error) {
    prepared.failure = error.what();
    announce(spec.name + " is blocked: " + prepared.failure);
  }
  return prepared;
}

Prepared prepare_driver_suite(const CaseChoice& choice, const Installation& installation) {
  Prepared prepared;
  prepared.built[kDriverSuite].binary = installation.driver_suite;
  list_cases(prepared, kDriverSuite, {}, choice, "the driver suite", installation);
  return prepared;
}

}  // namespace gamut
