// `gamut run`, and the three commands that CTest calls.
#include <fmt/format.h>
#include <sys/prctl.h>

#include <csignal>
#include <iostream>

#include "harness/accept/acceptance.h"
#include "harness/cli/commands.h"
#include "harness/cli/execution.h"
#include "harness/cli/records.h"
#include "harness/compare/comparison_report.h"
#include "harness/plan/allocation.h"
#include "harness/plan/ctest_file.h"
#include "harness/plan/plan_file.h"
#include "harness/record/journal.h"
#include "harness/record/stored.h"
#include "harness/report/colour.h"
#include "harness/report/findings.h"
#include "harness/report/table.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/work/worker.h"

namespace gamut {
namespace {

std::string selection(const Arguments& arguments) {
  Strings flags;
  const auto add = [&](const char* flag, const Strings& values) {
    for (const std::string& value : values) append(flags, {flag, shell_quoted(value)});
  };
  add("--stack", arguments.stacks);
  add("--suite", arguments.suites);
  add("--own-suite", arguments.own_suites);
  add("--transport", arguments.plan.transports);
  add("--filter", arguments.plan.filters);
  add("--launcher", arguments.launchers);
  add("--placement", arguments.placements);
  add("--fault", arguments.faults);
  if (!arguments.level.empty()) add("--level", {arguments.level});
  if (!arguments.shard.empty()) add("--shard", {arguments.shard});
  if (arguments.waives_require) flags.emplace_back("--no-require");
  return join(flags, " ");
}

// Running less than before would drop failures from the records.
void check_same_selection(const Arguments& arguments, const fs::path& out) {
  const fs::path file = out / "selection";
  const std::string earlier = fs::exists(file) ? read_file(file) : "";
  if (earlier != selection(arguments)) {
    throw InputError("--rerun-failed and --resume need the selection of the earlier run, which was: " +
                     (earlier.empty() ? "everything" : earlier));
  }
}

std::optional<Shard> chosen_shard(const std::string& text) {
  if (text.empty()) return std::nullopt;
  Shard shard;
  if (Regex(R"(^\d{1,5}/\d{1,5}$)").found_in(text))
    shard = {static_cast<unsigned>(std::stoul(text)),
             static_cast<unsigned>(std::stoul(text.substr(text.find('/') + 1))), ""};
  if (shard.index < 1 || shard.index > shard.count || shard.count > kMostShards)
    throw InputError(
        fmt::format("--shard takes I/N, as in 2/4, with I from 1 to N, and N up to {}", kMostShards));
  return shard;
}

// What a run is held to besides its matrix. It is read first, so that a mistake costs no run.
struct Yardsticks {
  explicit Yardsticks(const Arguments& arguments) {
    if (!arguments.accept.empty()) requirements = read_acceptance(arguments.accept);
    const auto has_limit = [](const Requirement& each) {
      return each.most_latency_us || each.least_bandwidth_mb_s;
    };
    if (std::ranges::any_of(requirements, has_limit) &&
        chosen_matrix(arguments, Context()).level == level_choices().front())
      throw InputError(arguments.accept +
                       ": it has a limit of speed, which the level smoke does not measure");
    if (!arguments.baseline.empty()) baseline = load_run(arguments.baseline).results;
  }

  std::vector<Requirement> requirements;
  std::optional<Results> baseline;
};

Comparison hold_to_baseline(const Results& baseline, Results& results, const CompareOptions& options,
                            const fs::path& out) {
  Comparison comparison = compare(baseline, results, options);
  excuse_by_baseline(baseline, results, options);
  results.baseline = {"against the baseline", comparison.exit_status() == kAsExpected,
                      comparison_summary(comparison)};
  results.shares_nothing_with_baseline = !comparison.has_anything_in_common();
  replace_file(out / "compare.md", comparison_markdown(comparison));
  replace_file(out / "compare.json", comparison_json(comparison));
  return comparison;
}

// CTest's numbers of the jobs that have not finished, and unless the run only resumes, of the unexpected.
Strings tests_to_run(const Results& so_far, bool resumes, const fs::path& out) {
  Strings numbers;
  std::size_t number = 0;
  for (const ConfigurationResults& configuration : so_far.configurations) {
    for (const SuiteResults& suite : configuration.suites) {
      ++number;
      if (resumes && !suite.finished) Journal(out / suite.job.folder).resume();
      if (!suite.finished || (!resumes && !suite.as_expected())) numbers.push_back(std::to_string(number));
    }
  }
  return numbers;
}

}  // namespace

int run_command(const Arguments& arguments) {
  if (arguments.rerun_failed && !fs::exists(fs::path(arguments.out) / "plan.json")) {
    throw InputError("--rerun-failed: there is no earlier run in " + arguments.out);
  }
  const std::optional<Shard> shard = chosen_shard(arguments.shard);
  const Yardsticks yardsticks(arguments);
  const bool goes_on =
      (arguments.rerun_failed || arguments.resume) && fs::exists(fs::path(arguments.out) / "plan.json");
  if (goes_on) check_same_selection(arguments, arguments.out);
  if (arguments.submit && variable(kSubmitted).empty()) return submit_command(arguments);
  if (arguments.resume && !goes_on)
    announce("there is no run to resume in " + arguments.out + ", so one begins");
  const fs::path out = output_folder(arguments);
  const FileLock one_run_at_a_time(out / "lock");
  set_records_aside(out);
  const Context context;
  Plan plan = chosen_plan(arguments, context);
  if (shard) keep_shard(plan, *shard);
  replace_file(out / "selection", selection(arguments));
  Plan saved = plan;
  const Environment secrets = take_secrets(saved);
  const Results so_far =
      lay_out(saved, out, goes_on ? EarlierResults::keep_if_unchanged : EarlierResults::discard, context);
  if (yardsticks.baseline)
    compare(*yardsticks.baseline, so_far, arguments.compare);  // it rejects a wrong --pair
  replace_file(out / kUnderWay, "");
  const Strings tests = tests_to_run(so_far, arguments.resume, out);
  if (goes_on) announce_kept_results(plan, out, tests);
  if (!tests.empty()) {
    const auto at_once =
        std::max<std::size_t>(arguments.plan.parallel_jobs, arguments.has_jobs ? 0 : dealt_nodes(plan));
    execute(tests, plan, out, at_once, secrets, context);
  }
  Results results = collect_results(plan, out, context.knowledge, Unstarted::missing);
  const std::string compared =
      yardsticks.baseline
          ? "\n" + comparison_text(hold_to_baseline(*yardsticks.baseline, results, arguments.compare, out))
          : "";
  results.acceptance = judge_acceptance(yardsticks.requirements, results);
  write_records(results, out, context);
  fs::remove(out / kUnderWay);
  std::cout << '\n'
            << for_terminal(results_table(results, context.knowledge)) << compared
            << "Which call works on which memory: " << (out / "calls.txt").string()
            << "\nReport: " << (out / "report.html").string()
            << "\nResults: " << (out / "results.json").string() << std::endl;
  throw_if_interrupted();
  return results.exit_status();
}

int plan_command(const Arguments& arguments) {
  const fs::path out = output_folder(arguments);
  set_records_aside(out);
  const Context context;
  const bool has_earlier_run = fs::exists(out / "plan.json");
  const Plan plan = chosen_plan(arguments, context);
  lay_out(plan, out, EarlierResults::keep_if_unchanged, context);
  if (has_earlier_run) announce_kept_results(plan, out, {});
  return kAsExpected;
}

int work_command(const fs::path& job_folder) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // CTest does not pass on its own end
  const Context context;
  WorkOrder order = load_work_order(job_folder);
  put_back_secrets(order.configuration);
  take_dealt_gpus(order.configuration);
  take_dealt_nodes(order.configuration);
  work(order, job_folder, context.knowledge);
  if (pending_interrupt() != 0) {
    // CTest will not get as far as the test that records.
    const fs::path out = job_folder.parent_path().parent_path();
    record(load_plan(out), out, context);
    throw Interrupted();
  }
  const SuiteResults suite = collect_suite(order, job_folder, context.knowledge);
  std::cout << findings({order.configuration, {suite}}, context.knowledge)
            << fmt::format("{} of {} cases passed on the device '{}'\n",
                           std::ranges::count(suite.cases, Verdict::pass, &CaseResult::verdict),
                           suite.cases.size(), order.configuration.device);
  if (!suite.as_expected()) return kUnexpected;
  return suite.anything_passed() ? kAsExpected : kSkipStatus;
}

// The verdicts of cases have turned their own tests red. This one answers for the run as a whole.
int record_command(const fs::path& out) {
  const Context context;
  const Results results = record(load_plan(out), out, context, Unstarted::left_out);
  std::cout << results_table(results, context.knowledge);
  if (!results.unmet_requirements.empty()) return kUnexpected;
  return results.anything_passed() ? kAsExpected : kNothingTested;
}

}  // namespace gamut
