#include "harness/commands/reproduce.h"

#include <cmath>
#include <iostream>

#include "harness/launch/job_recipe.h"
#include "harness/record/kept_results.h"
#include "harness/record/plan_file.h"
#include "harness/record/plan_secrets.h"
#include "harness/record/stored.h"
#include "harness/support/errors.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

struct CaseInRun {
  FailedCase failed;
  fs::path folder;
  Stamps stamps;
};

// Where the case failed on several configurations, a failure that is new goes before one that is known.
CaseInRun find_failed_case(const ReproduceRequest& request) {
  std::multimap<std::size_t, CaseResult> results;
  std::set<std::string> failed_names;
  const std::string wanted = lower_case(request.case_name);
  const StoredRun run =
      read_run(request.run, [&](std::size_t configuration, const std::string&, CaseResult&& result) {
        if (is_failure(result.verdict)) failed_names.insert(result.name);
        if (lower_case(result.name) == wanted) results.emplace(configuration, std::move(result));
      });
  if (results.empty()) {
    throw InputError(fmt::format("{} has no case '{}'{}", run.file.string(), printable(request.case_name),
                                 suggestion(request.case_name, {failed_names.begin(), failed_names.end()})));
  }
  std::vector<FailedCase> failures;
  Strings outcomes;
  for (const auto& [index, result] : results) {
    const Configuration& configuration = run.results.configurations.at(index).configuration;
    outcomes.push_back(name(result.verdict) + " on " + configuration.id);
    const bool is_chosen = request.configuration.empty() ||
                           glob_matches(request.configuration, configuration.id) ||
                           glob_matches(request.configuration + "/*", configuration.id);
    if (is_chosen && is_failure(result.verdict) && !result.failures.empty())
      failures.push_back({configuration, result, 0, run.results.origin.value_or(Origin())});
  }
  if (failures.empty()) {
    throw InputError(printable(fmt::format(
        "{} did not fail{}; it is {}", request.case_name,
        request.configuration.empty() ? "" : " on " + request.configuration, some_of(outcomes, 4))));
  }
  const FailedCase& chosen =
      *std::ranges::min_element(failures, {}, [](const FailedCase& each) { return each.result.expected(); });
  if (failures.size() > 1)
    announce(
        fmt::format("the case failed on {} configurations; taking {}, and --configuration chooses another",
                    failures.size(), chosen.configuration.id));
  const auto is_its_configuration = [&](const ConfigurationResults& each) {
    return each.configuration.id == chosen.configuration.id;
  };
  return {chosen, run.file.parent_path(),
          std::ranges::find_if(run.results.configurations, is_its_configuration)->stamps};
}

StackSpec stack_in_matrix(const Plan& plan, const Configuration& configuration, const Context& context) {
  const Strings& origin = plan.matrix;
  const bool is_file = !origin.empty() && !origin.front().starts_with("--");
  const auto wrapper = std::ranges::find(origin, "--mpicxx");
  const Strings suites = context.installation.suites();
  const Matrix matrix =
      is_file ? read_matrix(origin.front(), context.data, suites)
              : implicit_matrix(wrapper != origin.end() ? *std::next(wrapper) : "", context.data, suites);
  const auto stack = std::ranges::find(matrix.stacks, configuration.stack, &StackSpec::name);
  if (stack == matrix.stacks.end())
    throw InputError("the matrix no longer has the stack " + configuration.stack);
  return *stack;
}

// With another library, a program could fail alike for another reason.
void require_same_files(const Stamps& stamps) {
  for (const auto& [file, stamp] : stamps) {
    if (is_file(file) && content_stamp(file) != stamp)
      throw InputError(file + " has changed since the run, so run the case again");
  }
}

// Only the plan in a run's own folder says how its cases were launched.
void add_plan(const fs::path& folder, FailedCase& failed, const Context& context) {
  if (!is_file(folder / "plan.json"))
    throw InputError("the run's folder has no plan.json, which `gamut run` leaves there");
  Plan plan = load_plan(folder);
  if (plan.origin.date != failed.origin.date)
    throw InputError("the folder's plan.json is that of another run");
  put_back_known_secrets(plan);
  for (const Job& job : plan.jobs) {
    const auto planned = std::ranges::find(job.cases, failed.result.name, &PlannedCase::name);
    if (plan.configurations.at(job.configuration).id != failed.configuration.id || planned == job.cases.end())
      continue;
    failed.configuration = plan.configurations[job.configuration];
    // A case that changes its GPU was launched with more GPUs than the configuration's other cases.
    if (planned->gpus > 1)
      failed.configuration.launch.recipe = recipe_for(work_order(plan, job), {&*planned});
    failed.ranks = planned->ranks;
  }
  failed.limits = plan.limits;
  if (failed.ranks == 0) throw InputError("the folder's plan.json does not have the case");
  const StackSpec& stack = failed.stack.emplace(stack_in_matrix(plan, failed.configuration, context));
  // The plan holds no secret, but the matrix does.
  LaunchRecipe& recipe = failed.configuration.launch.recipe;
  for (const auto& [name, value] : stack.environment) {
    if (variable(name, merged(recipe.environment, recipe.rank_environment)).find(kWithheld) !=
        std::string::npos)
      recipe.set({{name, value}});
  }
}

}  // namespace

int reproduce_command(const ReproduceRequest& request) {
  if (std::isnan(request.seconds)) throw InputError("--timeout takes a number of seconds");
  Context context;
  auto [failed, folder, stamps] = find_failed_case(request);
  claim_reproducer_files(request.out);
  fs::create_directories(request.out);
  try {
    require_same_files(stamps);
    add_plan(folder, failed, context);
  } catch (const InputError& error) {
    failed.why_no_stack = error.what();
  }
  context.data = context.data.with_harmless(failed.limits.harmless);
  const Reproduction reproduction = find_reproducer(failed, Seconds(request.seconds), context);
  std::cout << write_reproduction(failed, reproduction, request.out, context) << std::endl;
  return reproduction.is_confirmed() || !may_have_c_program(failed.result.name, context.data) ? kAsExpected
                                                                                              : kUnexpected;
}

}  // namespace gamut
