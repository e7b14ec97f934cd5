#include "harness/launch/job_recipe.h"

#include <sys/resource.h>
#include <set>

namespace gamut {
namespace {

// More cases than this are given by their numbers, since one argument holds only 128 KiB.
constexpr std::size_t kMostNames = 16;

std::string by_names(const CaseList& cases) {
  Strings tests;
  for (const PlannedCase* planned : cases) {
    std::string& test = tests.emplace_back(planned->name);
    if (const std::size_t slash = test.find('/'); slash != std::string::npos) test[slash] = '.';
  }
  return "--gtest_filter=" + (tests.empty() ? "-*" : join(tests, ":"));
}

std::string by_numbers(const CaseList& cases) {
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < cases.size(); first = ++last) {
    while (last + 1 < cases.size() && cases[last + 1]->number == cases[last]->number + 1) ++last;
    ranges.push_back(std::to_string(cases[first]->number) +
                     (last == first ? "" : fmt::format("-{}", cases[last]->number)));
  }
  return "--gamut-numbers=" + join(ranges, ",");
}

template <typename Trait>
bool any_has(const CaseList& cases, Trait CaseTraits::*trait, Trait value = true) {
  return std::ranges::any_of(cases, [&](const PlannedCase* each) { return each->traits.*trait == value; });
}

Environment shell_settings(const LaunchSetup& launch) {
  Strings limits;
  for (int resource = 0; resource <= RLIMIT_AS; ++resource) {
    rlimit limit{};
    getrlimit(static_cast<decltype(RLIMIT_AS)>(resource), &limit);
    limits.push_back(std::to_string(limit.rlim_cur));
  }
  return {{"GAMUT_SHELL_LIMITS", join(limits, ",")},
          {"GAMUT_SHELL_PRELOAD", launch.recipe.preloads()},
          {"GAMUT_RANK_VARIABLES", join(launch.rank_variables, ",")}};
}

// A rank runs this program to ask hwloc. A Gamut that was built without hwloc has none.
Environment locality_setting() {
  const fs::path program =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "libexec/locality";
  return is_file(program) ? Environment{{"GAMUT_LOCALITY", program}} : Environment();
}

// Only the triggers that these cases can meet are listed, which keeps a launch line short.
Environment steering_settings(const Configuration& configuration, const CaseList& cases) {
  const Requirements& required = configuration.required;
  std::set<std::string> calls;
  for (const PlannedCase* planned : cases) {
    for (const std::string& call : planned->calls)
      calls.insert(call.ends_with("_c") ? call.substr(0, call.size() - 2) : call);
  }
  const auto is_about_other_calls = [&](const std::string& term) {
    return std::ranges::all_of(split(term, '|'), [&](const std::string& pattern) {
      const auto matches = [&](const std::string& call) { return glob_matches(pattern, call); };
      return pattern.starts_with("mpi_") && std::ranges::none_of(calls, matches);
    });
  };
  Strings entries;
  // A sweep may already avoid the operations that its algorithm cannot serve.
  const Environment& given = configuration.launch.recipe.environment;
  if (given.contains(protocol::kTriggers)) entries.push_back(given.at(protocol::kTriggers));
  for (const KnownDefect& defect : required.known_defects) {
    const bool is_avoided = required.steering == Steering::always ||
                            (required.steering == Steering::where_needed && !defect.only_fails_checks());
    for (const std::string& trigger : defect.triggers) {
      if (std::ranges::none_of(split(trigger, ','), is_about_other_calls))
        append_new(entries, {fmt::format("{}:{}:{}", defect.id, is_avoided ? "avoid" : "try", trigger)});
    }
  }
  for (const std::string& trigger : required.triggers_of_kernels) {
    if (required.steering != Steering::off) entries.push_back("kernels-beyond-softgpu:avoid:" + trigger);
  }
  if (entries.empty()) return {};
  Environment settings{{protocol::kTriggers, join(entries, ";")}};
  if (!required.must_pass.empty()) settings[protocol::kUnsteeredCases] = join(required.must_pass, ",");
  return settings;
}

LaunchSetup over_whole_machine(LaunchSetup launch, const Limits& limits, const CaseList& cases) {
  LaunchRecipe& recipe = launch.recipe;
  recipe.nodes = launch.all_nodes;
  if (recipe.nodes > 1) recipe.environment["GAMUT_NODES"] = std::to_string(recipe.nodes);
  if (any_has(cases, &CaseTraits::times_links)) {
    // The ranks give up on a dead link after half of the time that would make the case hang.
    recipe.environment["GAMUT_PATIENCE_MS"] =
        std::to_string(static_cast<int>(limits.hang_seconds * 1000 / 2));
    recipe.environment["GAMUT_FABRIC_ROUNDS"] = std::to_string(limits.fabric_rounds);
  }
  if (any_has(cases, &CaseTraits::spread, Spread::each_gpu)) {
    recipe.environment["GAMUT_GPUS_PER_NODE"] = std::to_string(launch.gpus.all.size());
    recipe.environment["GAMUT_GPU_BY"] = recipe.local_rank_variable;
    launch.show_gpus(launch.gpus.all);
  }
  return launch;
}

}  // namespace

int ranks_for(const PlannedCase& planned, const Configuration& configuration) {
  const LaunchSetup& launch = configuration.launch;
  const bool crosses = configuration.crosses_nodes();
  switch (planned.traits.spread) {
    case Spread::as_listed:
      return planned.ranks;
    case Spread::within_one_node:
      return crosses ? 0 : planned.ranks;
    case Spread::at_scale:
      return launch.all_ranks >= planned.ranks ? launch.all_ranks : 0;
    case Spread::all_ranks:
      return std::max(planned.ranks, launch.all_ranks != 0 ? launch.all_ranks : launch.all_nodes);
    case Spread::each_node:
      return std::max(planned.ranks, launch.all_nodes);
    case Spread::between_nodes:
      return crosses ? std::max(planned.ranks, launch.all_nodes) : 0;
    case Spread::each_gpu:
      break;
  }
  const bool has_pairs = launch.gpus.all.size() > 1 && !launch.recipe.local_rank_variable.empty() &&
                         (crosses || configuration.placement == Placement::same_node);
  return has_pairs ? launch.all_nodes * static_cast<int>(launch.gpus.all.size()) : 0;
}

CaseList cases_named(const Job& job, const Strings& names) {
  const std::set<std::string> wanted(names.begin(), names.end());
  CaseList cases;
  for (const PlannedCase& planned : job.cases) {
    if (wanted.contains(planned.name)) cases.push_back(&planned);
  }
  return cases;
}

LaunchRecipe recipe_for(const WorkOrder& order, const CaseList& cases) {
  LaunchSetup launch = order.configuration.launch;
  if (std::ranges::any_of(cases, [](const PlannedCase* each) { return each->traits.takes_all_nodes(); }))
    launch = over_whole_machine(launch, order.limits, cases);
  LaunchRecipe& recipe = launch.recipe;
  if (any_has(cases, &CaseTraits::compares_with_shell))
    recipe.set(merged(shell_settings(launch), locality_setting()));
  if (any_has(cases, &CaseTraits::is_generated)) recipe.set(steering_settings(order.configuration, cases));
  if (cases.size() != 1) return recipe;

  const PlannedCase& alone = *cases.front();
  recipe.jobs = alone.traits.jobs;
  recipe.jobs_at_once = alone.traits.jobs_at_once;
  if (recipe.jobs_at_once) recipe.environment["GAMUT_JOBS"] = std::to_string(recipe.jobs);
  // Shared GPUs may be another job's, and the other placements say for themselves which rank sees which GPU.
  const bool may_see_all = order.configuration.device.has_gpu() && !launch.gpus.is_shared &&
                           order.configuration.placement == Placement::same_gpu;
  if (alone.gpus > 1 && may_see_all) launch.show_gpus(launch.gpus.all);
  return recipe;
}

std::string reproducer(const WorkOrder& order, const CaseList& chosen) {
  int ranks = chosen.empty() ? 2 : 1;
  for (const PlannedCase* planned : chosen) ranks = std::max(ranks, planned->ranks);
  // A suite cannot tell from a filter that several cases all time messages, and so need plain MPI_Init.
  const bool needs_numbers =
      chosen.size() > kMostNames || (chosen.size() > 1 && any_has(chosen, &CaseTraits::times_messages));
  const std::string selection = needs_numbers ? by_numbers(chosen) : by_names(chosen);
  const LaunchRecipe recipe = recipe_for(order, chosen);
  std::string line = recipe.command(ranks, {order.job.binary, selection}).shell_line();
  for (const PlannedCase* planned : chosen) {
    if (planned->leaves_file) line += " && " + recipe.verifier(order.job.binary, planned->name).shell_line();
  }
  return line;
}

}  // namespace gamut
