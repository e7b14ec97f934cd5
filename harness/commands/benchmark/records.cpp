#include "harness/commands/benchmark/timed_command.h"
#include "harness/record/results_json.h"
#include "harness/record/stored.h"

namespace gamut {
namespace {

constexpr double kLeastRecordsGain = 3;
constexpr double kMostMebibytes = 500;

// Writes the run's configurations over and over, under new names, until there are enough cases.
void write_large_run(const Results& run, std::size_t least_cases, const DataFiles& data,
                     const fs::path& file) {
  const auto has_cases = [](const ConfigurationResults& each) { return !each.cases().empty(); };
  if (std::ranges::none_of(run.configurations, has_cases)) throw SetupError("--results: the run has no case");
  const auto original = [&](std::size_t index) -> const ConfigurationResults& {
    return run.configurations[index % run.configurations.size()];
  };
  Results outline{static_cast<const RunFacts&>(run)};
  for (std::size_t index = 0, cases = 0; cases < least_cases; ++index) {
    ConfigurationResults& copy = outline.configurations.emplace_back(original(index));
    copy.configuration.id = fmt::format("{}-{}", index, copy.configuration.id);
    cases += copy.cases().size();
    for (SuiteResults& suite : copy.suites) suite.cases = std::vector<CaseResult>();
  }
  const auto load = [&](std::size_t index, ConfigurationResults& results) {
    results.suites = original(index).suites;
  };
  write_results_json({outline, load}, data, file);
}

}  // namespace

Figures measure_records(const BenchmarkRequest& request, const Context& context) {
  const fs::path other = other_gamut(request.against);
  if (request.results.empty()) throw SetupError("--results names no run");
  const TemporaryFolder folder;
  const fs::path large = folder.path() / "large.json";
  write_large_run(load_run(request.results).results, request.stored_cases, context.data, large);

  Figures figures;
  const auto measure = [&](const Strings& arguments) {
    const auto cost_with = [&](const fs::path& gamut) {
      const TemporaryFolder own_folder(folder.path());
      Strings words{gamut};
      append(words, arguments);
      return cost_of({words, {}, own_folder.path()}, kUnexpected);
    };
    const CommandCost theirs = cost_with(other);
    const CommandCost own = cost_with(context.installation.gamut);
    const std::string what = fmt::format("`gamut {}` of {} cases", arguments.front(), request.stored_cases);
    figures.push_back(
        speed_up(what + ", against the other Gamut", own.seconds, theirs.seconds, kLeastRecordsGain));
    figures.push_back({"the memory of " + what, fmt::format("{:.0f} MiB", own.mebibytes),
                       fmt::format("under {} MiB", kMostMebibytes), own.mebibytes < kMostMebibytes,
                       fmt::format("its peak; the other Gamut's is {:.0f} MiB", theirs.mebibytes)});
  };
  measure({"compare", large, large});
  measure({"merge", large, "--out", "merged"});
  return figures;
}

}  // namespace gamut
