#include "harness/plan/reproducer.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <set>

#include "harness/plan/whole_machine.h"

namespace gamut {
namespace {

// More are given by their numbers, since one argument holds only 128 KiB.
constexpr std::size_t kMostNames = 16;

std::string by_names(const std::vector<const PlannedCase*>& cases) {
  Strings tests;
  for (const PlannedCase* planned : cases) {
    std::string& test = tests.emplace_back(planned->name);
    if (const std::size_t slash = test.find('/'); slash != std::string::npos) test[slash] = '.';
  }
  return "--gtest_filter=" + (tests.empty() ? "-*" : join(tests, ":"));
}

std::string by_numbers(const std::vector<const PlannedCase*>& cases) {
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < cases.size(); first = ++last) {
    while (last + 1 < cases.size() && cases[last + 1]->number == cases[last]->number + 1) ++last;
    ranges.push_back(std::to_string(cases[first]->number) +
                     (last == first ? "" : fmt::format("-{}", cases[last]->number)));
  }
  return "--gamut-numbers=" + join(ranges, ",");
}

std::vector<const PlannedCase*> planned_cases(const Job& job, const Strings& names) {
  const std::set<std::string> wanted(names.begin(), names.end());
  std::vector<const PlannedCase*> cases;
  for (const PlannedCase& planned : job.cases) {
    if (wanted.contains(planned.name)) cases.push_back(&planned);
  }
  return cases;
}

// What suites/bootstrap compares the ranks with, and the jobs that it takes.
void prepare_bootstrap(LaunchRecipe& recipe, const Configuration& configuration, const Strings& cases) {
  if (std::ranges::any_of(cases,
                          [](const std::string& name) { return name.starts_with("bootstrap/got/"); })) {
    Strings limits;
    for (int resource = 0; resource <= RLIMIT_AS; ++resource) {
      rlimit limit{};
      getrlimit(static_cast<decltype(RLIMIT_AS)>(resource), &limit);
      limits.push_back(std::to_string(limit.rlim_cur));
    }
    recipe.environment["GAMUT_SHELL_LIMITS"] = join(limits, ",");
    recipe.environment["GAMUT_SHELL_PRELOAD"] = recipe.preloads();
    recipe.environment["GAMUT_RANK_VARIABLES"] = join(configuration.rank_variables, ",");
  }
  if (cases == Strings{"bootstrap/jobs/in_a_row"}) recipe.jobs = 5;
  if (cases == Strings{"bootstrap/jobs/many_in_a_row"}) recipe.jobs = 100;
  if (cases == Strings{"bootstrap/jobs/at_once"}) {
    recipe.jobs = 3;
    recipe.jobs_at_once = true;
    recipe.environment["GAMUT_JOBS"] = std::to_string(recipe.jobs);
  }
}

LaunchRecipe recipe_for(const WorkOrder& order, const Strings& cases,
                        const std::vector<const PlannedCase*>& chosen) {
  const Configuration& configuration = order.configuration;
  LaunchRecipe recipe = configuration.launch;
  prepare_bootstrap(recipe, configuration, cases);
  take_whole_machine(recipe, order, cases);
  // GPUs that CTest deals out may be another test's, and a placement says for itself who sees which.
  if (cases.size() != 1 || configuration.shares_gpus || configuration.placement != "same-gpu") return recipe;
  for (const PlannedCase* planned : chosen) {
    if (planned->gpus > 1) recipe.environment["CUDA_VISIBLE_DEVICES"] = join(configuration.gpus, ",");
  }
  return recipe;
}

std::string shell_line(const WorkOrder& order, const Strings& cases,
                       const std::vector<const PlannedCase*>& chosen) {
  int ranks = chosen.empty() ? 2 : 1;
  for (const PlannedCase* planned : chosen) ranks = std::max(ranks, planned->ranks);
  const std::string selection = chosen.size() > kMostNames ? by_numbers(chosen) : by_names(chosen);
  const LaunchRecipe recipe = recipe_for(order, cases, chosen);
  std::string line = recipe.command(ranks, {order.job.binary, selection}).shell_line();
  for (const PlannedCase* planned : chosen) {
    if (planned->leaves_file) line += " && " + recipe.verifier(order.job.binary, planned->name).shell_line();
  }
  return line;
}

}  // namespace

LaunchRecipe recipe_for(const WorkOrder& order, const Strings& cases) {
  return recipe_for(order, cases, planned_cases(order.job, cases));
}

std::string reproducer(const WorkOrder& order, const Strings& cases) {
  return shell_line(order, cases, planned_cases(order.job, cases));
}

std::string reproducer_of(const WorkOrder& order, const PlannedCase& planned) {
  return shell_line(order, {planned.name}, {&planned});
}

}  // namespace gamut
