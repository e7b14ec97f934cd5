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
#include "harness/plan/plan_secrets.h"
#include "harness/record/journal.h"
#include "harness/record/stored.h"
#include "harness/report/findings.h"
#include "harness/report/table.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/work/worker.h"

namespace gamut {
namespace {

Strings selection(const Arguments& arguments) {
  Strings flags;
  const auto add = [&](const char* flag, const Strings& values) {
    for (const std::string& value : values) append(flags, {flag, value});
  };
  add("--stack", arguments.stacks);
  add("--suite", arguments.suites);
  add("--own-suite", arguments.own_suites);
  add("--transport", arguments.plan.transports);
  add("--filter", arguments.plan.filters);
  add("--exclude", arguments.excludes);
  add("--launcher", arguments.launchers);
  add("--placement", arguments.placements);
  add("--fault", arguments.faults);
  if (!arguments.level.empty()) add("--level", {arguments.level});
  if (!arguments.shard.empty()) add("--shard", {arguments.shard});
  if (arguments.waives_require) flags.emplace_back("--no-require");
  return flags;
}

std::string shell_words(Strings words) {
  for (std::string& word : words) word = shell_quoted(word);
  return join(words, " ");
}

// The flags as a shell takes them. If that leaves out a secret, a last line tells one secret from another.
std::string selection_record(const Strings& flags) {
  const std::string line = Command{flags}.shell_line();
  return line == shell_words(flags) ? line : line + "\n" + Digest().add(flags).hex();
}

// Running less than before would drop failures from the records.
void check_same_selection(const Arguments& arguments, const fs::path& out) {
  const fs::path file = out / "selection";
  const std::string earlier = fs::exists(file) ? read_file(file) : "";
  const Strings flags = selection(arguments);
  if (earlier != shell_words(flags) && !earlier.ends_with("\n" + Digest().add(flags).hex())) {
    throw InputError("--rerun-failed and --resume need the selection of the earlier run, which was: " +
                     (earlier.empty() ? "everything" : first_lines(earlier, 1)));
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
  Yardsticks() = default;
  explicit Yardsticks(const Arguments& arguments) {
    if (!arguments.accept.empty()) requirements = read_acceptance(arguments.accept);
    if (!arguments.baseline.empty()) baseline = load_run(arguments.baseline).results;
  }

  std::vector<Requirement> requirements;
  std::optional<Results> baseline;
};

// Returns what to print of it.
std::string record_comparison(const Comparison& comparison, const fs::path& out) {
  write_record(out / "compare.md", comparison_markdown(comparison));
  write_record(out / "compare.json", comparison_json(comparison));
  return comparison_text(comparison) + "\n";
}

// CTest's numbers of the jobs that have not finished, and unless the run only resumes, of the unexpected.
Strings tests_to_run(const Results& so_far, bool resumes, const fs::path& out) {
  Strings numbers;
  std::size_t number = 0;
  for (const ConfigurationResults& configuration : so_far.configurations) {
    for (const SuiteResults& suite : configuration.suites) {
      ++number;
      if (resumes && !suite.finished) Journal(out / suite.job.folder).resume();
      if (!suite.finished || (!resumes && suite.conclusion().has_unexpected))
        numbers.push_back(std::to_string(number));
    }
  }
  return numbers;
}

void check_pairs(const Results& baseline, const Plan& plan, const CompareOptions& options,
                 const Context& context) {
  const TemporaryFolder no_journals(plan.limits.scratch_folder());
  compare(baseline, collect_results(plan, no_journals.path(), context.knowledge, Unstarted::missing),
          options);
}

}  // namespace

int run_command(const Arguments& arguments) {
  if (arguments.rerun_failed && !fs::exists(fs::path(arguments.out) / "plan.json")) {
    throw InputError("--rerun-failed: there is no earlier run in " + arguments.out);
  }
  const std::optional<Shard> shard = chosen_shard(arguments.shard);
  const bool goes_on =
      (arguments.rerun_failed || arguments.resume) && fs::exists(fs::path(arguments.out) / "plan.json");
  if (goes_on) check_same_selection(arguments, arguments.out);
  if (!arguments.baseline.empty()) check_baseline_is_elsewhere(arguments.baseline, arguments.out);
  const fs::path out = folder_for_records(arguments.out, Writer::run);
  std::optional<FileLock> one_run_at_a_time(out / "lock");
  const Context context{.is_verbose = arguments.plan.is_verbose};
  Yardsticks yardsticks;
  if (arguments.submit && variable(kSubmitted).empty()) {
    Strings submit;
    set_records_aside(out, [&] {
      yardsticks = Yardsticks(arguments);
      submit = prepare_submission(arguments, context);
    });
    one_run_at_a_time.reset();  // for the run within the job
    return submit_run(submit, arguments, out, context);
  }
  if (arguments.resume && !goes_on)
    announce("there is no run to resume in " + arguments.out + ", so one begins");
  Plan plan;
  set_records_aside(out, [&] {
    yardsticks = Yardsticks(arguments);
    plan = chosen_plan(arguments, context);
    if (shard) keep_shard(plan, *shard);
    if (yardsticks.baseline) check_pairs(*yardsticks.baseline, plan, arguments.compare, context);
  });
  const Results so_far =
      lay_out(plan, out, goes_on ? EarlierResults::keep_if_unchanged : EarlierResults::discard, context);
  replace_file(out / "selection", selection_record(selection(arguments)));
  replace_file(out / kUnderWay, "");
  const Strings tests = tests_to_run(so_far, arguments.resume, out);
  const std::size_t kept_results = goes_on ? announce_kept_results(plan, out, tests) : 0;
  if (!tests.empty()) {
    const auto at_once =
        std::max<std::size_t>(arguments.plan.parallel_jobs, arguments.has_jobs ? 0 : dealt_nodes(plan));
    execute(tests, plan, out, at_once, context);
  }
  Results results = collect_results(plan, out, context.knowledge, Unstarted::missing);
  results.kept_results = static_cast<unsigned>(kept_results);
  // A baseline was stored without its secrets, so like is compared with like.
  hide_secrets(results);
  const std::string compared =
      yardsticks.baseline
          ? record_comparison(hold_to_baseline(*yardsticks.baseline, results, arguments.compare, plan.strict),
                              out)
          : "";
  results.acceptance = judge_acceptance(yardsticks.requirements, results);
  write_records(results, out, context);
  fs::remove(out / kUnderWay);
  std::cout << compared << run_report(results, arguments, context) << std::flush;
  throw_if_interrupted();
  return results.exit_status();
}

int plan_command(const Arguments& arguments) {
  const fs::path out = folder_for_records(arguments.out, Writer::run);
  const Context context;
  const bool has_earlier_run = fs::exists(out / "plan.json");
  Plan plan;
  set_records_aside(out, [&] { plan = chosen_plan(arguments, context); });
  lay_out(plan, out, EarlierResults::keep_if_unchanged, context);
  if (has_earlier_run) announce_kept_results(plan, out, {});
  if (arguments.prints_secrets) std::cout << secrets_for_workers(plan) << '\n';
  return kAsExpected;
}

int work_command(const fs::path& job_folder) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // CTest does not pass on its own end
  const Context context;
  WorkOrder order = load_work_order(job_folder);
  put_back_secrets(order);
  unsetenv(kPlanSecrets);  // the ranks get only their own
  take_dealt_gpus(order.configuration);
  take_dealt_nodes(order.configuration);
  work(order, job_folder, context.knowledge);
  if (pending_interrupt() != 0) {
    // CTest will not get as far as the test that records.
    const fs::path out = job_folder.parent_path().parent_path();
    record_saved_plan(out, context);
    throw Interrupted();
  }
  ConfigurationResults results{order.configuration, {collect_suite(order, job_folder, context.knowledge)}};
  hide_secrets(results);
  const SuiteResults& suite = results.suites.front();
  std::cout << findings({results}, context.knowledge, Shown::all)
            << fmt::format("{} of {} cases passed on the device '{}'\n",
                           std::ranges::count(suite.cases, Verdict::pass, &CaseResult::verdict),
                           suite.cases.size(), order.configuration.device);
  const Conclusion conclusion = suite.conclusion();
  const ExitStatus status = exit_status(conclusion);
  // One suite with nothing to test is no failure, as long as another passes.
  return status == kNothingTested && !conclusion.has_unexpected ? kSkipStatus : status;
}

// This test answers for the run as a whole, with the suites that ctest has left out.
int record_command(const fs::path& out) {
  const Context context;
  const Results results = record_saved_plan(out, context, Unstarted::left_out);
  std::cout << results_in_brief(results, context.knowledge);
  return results.exit_status();
}

}  // namespace gamut
