// The three commands that CTest calls.
#include <sys/prctl.h>
#include <csignal>
#include <iostream>

#include "harness/batch/core_pool.h"
#include "harness/batch/ctest_file.h"
#include "harness/commands/commands.h"
#include "harness/pipeline/execution.h"
#include "harness/pipeline/output_folder.h"
#include "harness/record/plan_file.h"
#include "harness/record/plan_secrets.h"
#include "harness/record/results_json.h"
#include "harness/report/findings.h"
#include "harness/report/table.h"
#include "harness/support/interrupt.h"
#include "harness/work/worker.h"

namespace gamut {
namespace {

// `gamut run` says which pool of cores to use, if any. Under plain `ctest`, the job makes a pool of the cores
// that CTest keeps for it.
void work_on_given_cores(const WorkOrder& order, const fs::path& job_folder, const DataFiles& data) {
  const SoakRound round{static_cast<unsigned>(std::strtoul(variable(kSoakRunsVariable).c_str(), nullptr, 10)),
                        !variable(kNewProgramsVariable).empty()};
  unsetenv(kSoakRunsVariable);
  unsetenv(kNewProgramsVariable);
  const auto work_with = [&](const fs::path& pool) {
    if (round.runs != 0) return soak(order, round, job_folder, data, pool);
    work(order, job_folder, data, pool);
  };
  if (own_environment().contains(kCorePoolVariable) || !may_use_core_pool(order.configuration)) {
    const fs::path pool = variable(kCorePoolVariable);
    unsetenv(kCorePoolVariable);
    if (pool.empty()) return work_with({});
    return work_with(CorePool(pool).path());
  }
  const CorePool own_pool(std::min(processors_of(order.job), usable_cores()));
  work_with(own_pool.path());
}

}  // namespace

int plan_command(const Arguments& arguments) {
  const fs::path out = folder_for_records(arguments.out, Writer::run);
  const Context context;
  const bool has_earlier_run = fs::exists(out / "plan.json");
  Plan plan;
  set_records_aside(out, [&] { plan = chosen_plan(arguments, context); });
  lay_out(plan, out, EarlierResults::keep_if_unchanged, context);
  if (has_earlier_run) announce_kept_results(plan, out, {});
  if (arguments.prints_secrets) std::cout << take_secrets(plan) << '\n';
  return kAsExpected;
}

int work_command(const fs::path& job_folder) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // CTest does not signal its tests when it is killed.
  const Context context;
  WorkOrder order = load_work_order(job_folder);
  put_back_secrets(order);
  unsetenv(kPlanSecrets);  // The ranks get only their own secrets.
  order.configuration.launch = with_assigned_resources(order.configuration.launch);
  work_on_given_cores(order, job_folder, context.data);
  if (pending_interrupt() != 0) {
    // CTest will not get as far as the test that records.
    const fs::path out = job_folder.parent_path().parent_path();
    record_saved_plan(out, context);
    throw Interrupted();
  }
  ConfigurationResults results{order.configuration, {collect_suite(order, job_folder, context.data)}};
  hide_secrets(results);
  const SuiteResults& suite = results.suites.front();
  std::cout << findings({results}, context.data, Shown::all)
            << fmt::format("{} of {} cases passed on the device '{}'\n",
                           std::ranges::count(suite.cases, Verdict::pass, &CaseResult::verdict),
                           suite.cases.size(), name(order.configuration.device));
  const Conclusion conclusion = conclusion_of(suite);
  const ExitStatus status = exit_status(conclusion);
  // One suite with nothing to test is no failure, as long as another passes.
  return status == kNothingTested && !conclusion.has_unexpected ? kSkipStatus : status;
}

// This test answers for the run as a whole, with the suites that ctest has left out.
int record_command(const fs::path& out) {
  const Context context;
  const Results results = record_saved_plan(out, context, Unstarted::left_out);
  std::cout << RunReport(results, context.data).in_brief();
  return exit_status(results);
}

}  // namespace gamut
