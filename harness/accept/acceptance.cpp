#include "harness/accept/acceptance.h"

#include "harness/accept/examiner.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr std::size_t kMostProblemsShown = 12;

bool applies(const Requirement& requirement, const Configuration& configuration) {
  // A requirement is about the stack as the site has it, and a sweep changes the stack's settings.
  if (!configuration.setting.empty()) return false;
  if (requirement.nodes && !configuration.crosses_nodes()) return false;
  if (!requirement.placements.empty() && !contains(requirement.placements, configuration.placement))
    return false;
  if (requirement.configurations.empty()) return configuration.has_mpi();
  return any_glob_matches(requirement.configurations, configuration.id) ||
         any_glob_matches(requirement.configurations, configuration.stack);
}

// Each configuration and placement that a requirement names has to have been run.
Strings gaps(const Requirement& requirement, const std::vector<const Configuration*>& chosen) {
  Strings problems;
  for (const std::string& pattern : requirement.configurations) {
    if (std::ranges::none_of(chosen, [&](const Configuration* c) {
          return glob_matches(pattern, c->id) || glob_matches(pattern, c->stack);
        }))
      problems.push_back("no configuration of this run matches " + pattern);
  }
  for (const Placement placement : requirement.placements) {
    if (std::ranges::count(chosen, placement, &Configuration::placement) == 0)
      problems.push_back("nothing ran in the placement " + name(placement));
  }
  if (contains(requirement.abilities, kIpcAbility) && std::ranges::all_of(chosen, &Identity::crosses_nodes))
    problems.emplace_back("IPC is within a node, and nothing ran there");
  return problems;
}

Strings idle_patterns(const Requirement& requirement, const Examination& found) {
  Strings problems;
  if (found.lacks_names) return problems;
  for (const std::string& pattern : requirement.cases) {
    if (!found.patterns_found.contains(pattern))
      problems.push_back(pattern + " names cases of another placement or transport, and nothing ran there");
  }
  for (const std::string& pattern : requirement.exclude) {
    if (!found.excluded_cases.contains(pattern) && !found.excluded_suites.contains(pattern))
      problems.push_back("'exclude' has " + pattern + ", which matches no case of this requirement");
  }
  return problems;
}

std::vector<MeasuredValue> figures_for(const BenchmarkLimit& limit, const Examination& found) {
  return found.benchmark_figures.contains(&limit) ? found.benchmark_figures.at(&limit)
                                                  : std::vector<MeasuredValue>();
}

// A limit that applies to none of the configurations must not be met for want of a figure.
Strings unmeasured_limits(const Requirement& requirement, const Examination& found) {
  Strings problems;
  for (const BenchmarkLimit& limit : requirement.benchmark_limits) {
    const bool is_explained = found.benchmark_figures.contains(&limit) && !found.problems.empty();
    if (figures_for(limit, found).empty() && !is_explained)
      problems.push_back("no configuration has a figure for " + limit.subject());
  }
  return problems;
}

enum class Worst { highest, lowest };

std::string worst_of(const std::vector<MeasuredValue>& all, Worst worst, const std::string& unit) {
  if (all.empty()) return "nothing was measured";
  const auto [lowest, highest] = std::ranges::minmax_element(all, {}, &MeasuredValue::value);
  const MeasuredValue& chosen = worst == Worst::highest ? *highest : *lowest;
  return fmt::format("the worst measured is {:.6g}{} ({})", chosen.value, unit, chosen.where);
}

Strings limit_lines(const Requirement& requirement, const Examination& found) {
  Strings lines;
  if (const auto least = requirement.nodes) {
    lines.push_back(
        fmt::format("nodes: at least {}; {}", *least, worst_of(found.node_counts, Worst::lowest, "")));
  }
  if (const auto most = requirement.most_latency_us) {
    lines.push_back(
        fmt::format("latency: at most {:g} us; {}", *most, worst_of(found.latencies, Worst::highest, " us")));
  }
  if (const auto least = requirement.least_bandwidth_mb_s) {
    lines.push_back(fmt::format("bandwidth: at least {:g} MB/s; {}", *least,
                                worst_of(found.bandwidths, Worst::lowest, " MB/s")));
  }
  for (const BenchmarkLimit& limit : requirement.benchmark_limits) {
    const SpeedUnit& unit = *limit.unit;
    lines.push_back(fmt::format(
        "{}: at {} {:g} {}; {}", limit.subject(), unit.is_time ? "most" : "least", limit.bound, unit.spelled,
        worst_of(figures_for(limit, found), unit.is_time ? Worst::highest : Worst::lowest,
                 std::string(" ") + unit.spelled)));
  }
  if (!found.speeds_over_staging.empty()) {
    lines.push_back(fmt::format("IPC: at least {:g} times the speed of a copy to the host; {}",
                                kFasterThanStaging, worst_of(found.speeds_over_staging, Worst::lowest, "")));
  }
  return lines;
}

// These lines list the cases that the requirement names and was not judged by.
Strings uncounted_lines(const Examination& found) {
  Strings lines;
  for (const auto& [pattern, cases] : found.excluded_cases)
    lines.push_back(fmt::format("excluded: {} ({})", pattern, counted(cases.size(), "case")));
  for (const auto& [pattern, suites] : found.excluded_suites)
    lines.push_back(fmt::format("excluded: {} (all of {})", pattern, join(suites, ", ")));
  if (const auto& advice = found.unheeded_advice; !advice.empty())
    lines.push_back("advice that is not followed, and does not count: " + some_of(advice, 1));
  return lines;
}

Judgement judge(const Requirement& requirement, const Results& results, const CaseRoles& roles) {
  std::vector<const Configuration*> chosen;
  Examination found;
  for (const ConfigurationResults& each : results.configurations) {
    if (!applies(requirement, each.configuration)) continue;
    chosen.push_back(&each.configuration);
    const auto left_out = results.left_out.find(each.configuration.id);
    examine_configuration(requirement, each, left_out != results.left_out.end() ? &left_out->second : nullptr,
                          roles, found);
  }
  Strings problems = found.problems;
  if (chosen.empty()) {
    problems.emplace_back("no configuration of this run is one that it is about");
  } else {
    append(problems, gaps(requirement, chosen));
    append(problems, idle_patterns(requirement, found));
    append(problems, unmeasured_limits(requirement, found));
  }

  Strings lines = problems;
  if (lines.size() > kMostProblemsShown) {
    lines.resize(kMostProblemsShown);
    lines.push_back(fmt::format("and {} more", problems.size() - kMostProblemsShown));
  }
  if (problems.empty()) {
    lines.push_back(fmt::format("{} passed on {}, at the level {}", counted(found.passed.size(), "case"),
                                counted(chosen.size(), "configuration"), join(found.levels, " or ")));
  }
  if (found.lacks_results)
    lines.emplace_back("run the rest and merge the runs, or name it in the requirement's 'exclude'");
  append(lines, limit_lines(requirement, found));
  append(lines, uncounted_lines(found));
  return {requirement.name, problems.empty(), printable(join(lines, "\n"))};
}

}  // namespace

std::vector<Judgement> judge_acceptance(const std::vector<Requirement>& requirements, const Results& results,
                                        const CaseRoles& roles) {
  std::vector<Judgement> judgements;
  judgements.reserve(requirements.size());
  for (const Requirement& requirement : requirements)
    judgements.push_back(judge(requirement, results, roles));
  return judgements;
}

}  // namespace gamut
