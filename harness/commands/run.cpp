#include <iostream>
#include <numeric>

#include "harness/accept/acceptance.h"
#include "harness/batch/allocation.h"
#include "harness/commands/commands.h"
#include "harness/compare/compare.h"
#include "harness/pipeline/execution.h"
#include "harness/pipeline/output_folder.h"
#include "harness/pipeline/records.h"
#include "harness/pipeline/soak_schedule.h"
#include "harness/record/journal.h"
#include "harness/record/results_json.h"
#include "harness/record/stored.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/support/terminal.h"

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
  add("--sweep", arguments.sweeps);
  add("--setting", arguments.plan.settings);
  if (!arguments.level.empty()) add("--level", {arguments.level});
  if (!arguments.shard.empty()) add("--shard", {arguments.shard});
  if (arguments.ranks) add("--ranks", {std::to_string(*arguments.ranks)});
  if (arguments.repeat) add("--repeat", {std::to_string(*arguments.repeat)});
  if (!arguments.duration.empty()) add("--duration", {arguments.duration});
  if (arguments.allows_disruption) flags.emplace_back("--disruptive");
  if (arguments.waives_require) flags.emplace_back("--no-require");
  return flags;
}

// If the flags hold a secret, a digest on a second line tells one secret from another.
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

// A run has to meet its gates besides its matrix. They are read first, so that a mistake costs no run.
struct Gates {
  Gates() = default;
  Gates(const Arguments& arguments, const Context& context) {
    if (!arguments.accept.empty()) requirements = read_acceptance(arguments.accept, context.data.cases);
    if (!arguments.baseline.empty()) baseline = load_run(arguments.baseline).results;
  }

  std::vector<Requirement> requirements;
  std::optional<Results> baseline;
};

std::string record_comparison(const Comparison& comparison, const fs::path& out) {
  write_record(out / "compare.md", comparison_markdown(comparison));
  write_record(out / "compare.json", comparison_json(comparison));
  return comparison_text(comparison) + "\n";
}

// Returns the unfinished jobs. Unless the run resumes, failed jobs count too.
JobIndexes jobs_to_run(const Results& so_far, bool resumes, const fs::path& out) {
  JobIndexes jobs;
  std::size_t index = 0;
  for (const ConfigurationResults& configuration : so_far.configurations) {
    for (const SuiteResults& suite : configuration.suites) {
      if (resumes && !suite.finished) Journal(out / suite.job.folder).resume();
      if (!suite.finished || (!resumes && conclusion_of(suite).has_unexpected)) jobs.push_back(index);
      ++index;
    }
  }
  return jobs;
}

// Every job takes part in the later rounds, since an interrupted soak may have left any of them short of
// runs.
void execute_in_rounds(const JobIndexes& unfinished, const Plan& plan, const fs::path& out, std::size_t cores,
                       SoakSchedule schedule, const Context& context) {
  schedule.begin(Clock::now());
  if (!unfinished.empty()) execute(unfinished, plan, out, cores, context);
  JobIndexes all(plan.jobs.size());
  std::iota(all.begin(), all.end(), 0);
  while (pending_interrupt() == 0 && !std::ranges::all_of(plan.configurations, &Configuration::is_blocked)) {
    const std::optional<unsigned> runs = schedule.next_round(Clock::now());
    if (!runs || all.empty()) return;
    announce(fmt::format("repeating each case up to its run {}", *runs));
    execute(all, plan, out, cores, context, {*runs, schedule.has_duration()});
  }
}

void check_pairs(const Results& baseline, const Plan& plan, const CompareOptions& options,
                 const Context& context) {
  const TemporaryFolder no_journals(plan.limits.scratch_folder());
  compare(baseline, collect_results(plan, no_journals.path(), context.data, Unstarted::missing), options);
}

}  // namespace

int run_command(const Arguments& arguments) {
  const bool has_earlier_run = fs::exists(fs::path(arguments.out) / "plan.json");
  if (arguments.rerun_failed && !has_earlier_run)
    throw InputError("--rerun-failed: there is no earlier run in " + arguments.out);
  const std::optional<Shard> shard = chosen_shard(arguments.shard);
  const SoakSchedule schedule(arguments);
  const bool goes_on = (arguments.rerun_failed || arguments.resume) && has_earlier_run;
  if (goes_on) check_same_selection(arguments, arguments.out);
  if (!arguments.baseline.empty()) check_baseline_is_elsewhere(arguments.baseline, arguments.out);
  const fs::path out = folder_for_records(arguments.out, Writer::run);
  std::optional<FileLock> one_run_at_a_time(out / "lock");
  const Context context{.is_verbose = arguments.plan.is_verbose};
  Gates gates;
  if (arguments.submit && variable(kSubmitted).empty()) {
    Strings submit;
    set_records_aside(out, [&] {
      gates = Gates(arguments, context);
      submit = prepare_submission(arguments, context);
    });
    one_run_at_a_time.reset();  // The run within the allocation takes the lock.
    return submit_run(submit, arguments, out, context);
  }
  if (arguments.resume && !goes_on)
    announce("there is no run to resume in " + arguments.out + ", so one begins");
  Plan plan;
  set_records_aside(out, [&] {
    gates = Gates(arguments, context);
    plan = chosen_plan(arguments, context);
    if (shard) plan = shard_of(std::move(plan), *shard);
    if (gates.baseline) check_pairs(*gates.baseline, plan, arguments.compare, context);
  });
  const Results so_far =
      lay_out(plan, out, goes_on ? EarlierResults::keep_if_unchanged : EarlierResults::discard, context);
  replace_file(out / "selection", selection_record(selection(arguments)));
  replace_file(out / kUnderWay, "");
  const JobIndexes jobs = jobs_to_run(so_far, arguments.resume, out);
  const std::size_t kept_results = goes_on ? announce_kept_results(plan, out, jobs) : 0;
  const auto at_once =
      std::max<std::size_t>(arguments.plan.parallel_jobs, arguments.has_jobs ? 0 : assignable_nodes(plan));
  execute_in_rounds(jobs, plan, out, at_once, schedule, context);
  Results results = collect_results(plan, out, context.data, Unstarted::missing);
  results.kept_results = static_cast<unsigned>(kept_results);
  // A baseline was stored without its secrets, so like is compared with like.
  hide_secrets(results);
  const std::string compared =
      gates.baseline
          ? record_comparison(hold_to_baseline(*gates.baseline, results, arguments.compare, plan.strict), out)
          : "";
  results.acceptance = judge_acceptance(gates.requirements, results, context.data.cases);
  const RunReport report = write_records(results, out, context);
  fs::remove(out / kUnderWay);
  std::cout << compared << closing_text(report, arguments) << std::flush;
  throw_if_interrupted();
  return exit_status(results);
}

}  // namespace gamut
