#include "harness/pipeline/execution.h"

#include <csignal>

#include "harness/batch/core_pool.h"
#include "harness/batch/ctest_file.h"
#include "harness/launch/descendants.h"
#include "harness/pipeline/progress.h"
#include "harness/pipeline/records.h"
#include "harness/record/plan_file.h"
#include "harness/record/plan_secrets.h"
#include "harness/record/results_json.h"
#include "harness/support/interrupt.h"
#include "harness/support/version.h"
#include "harness/work/side_by_side.h"

namespace gamut {
namespace {

// The workers get this long to end their ranks and close their journals.
constexpr Seconds kTimeToStop{10};

// An installed Gamut takes the ctest on PATH, which may be too old to assign GPUs and nodes.
bool has_ctest(const Installation& installation) {
  if (installation.ctest.empty()) return false;
  const auto version =
      Regex(R"(version (\d+\.\d+))").capture(capture({{installation.ctest, "--version"}}).out);
  return version_in_range(version.value_or(""), ">=3.18");
}

// With a pool, CTest has to keep so many workers alive that some always have a launch to start.
std::size_t processors_for_pool(std::size_t cores) {
  return 8 * cores + 24;
}

void show_ctest_line(const std::string& line, Progress& progress) {
  static const Regex start(R"(^ *Start +(\d+): )");
  static const Regex end(R"(^ *\d+/\d+ +Test +#(\d+): )");
  static const Regex outcome(R"((Passed|\*\*\*Skipped) +[\d.]+ sec$)");
  if (const auto begun = start.capture(line)) progress.begin(std::stoul(*begun) - 1);
  if (const auto ended = end.capture(line)) {
    const std::optional<std::string> word = outcome.capture(line);
    const auto without_failure = word == "Passed" ? Progress::Outcome::passed : Progress::Outcome::skipped;
    progress.end(std::stoul(*ended) - 1, word ? without_failure : Progress::Outcome::failed);
  }
}

// Follows a process until it has ended, or until Ctrl-C.
void follow(Process& process, Progress& progress, const std::function<void()>& read_output) {
  process.wait_for([&] {
    read_output();
    progress.refresh();
    return pending_interrupt() != 0 || (!process.out().is_open() && process.exit());
  });
  if (!process.exit()) process.signal_group(SIGTERM);
}

// CTest's status says nothing that the journals do not.
void run_ctest(const JobIndexes& jobs, const fs::path& out, std::size_t processors,
               const Environment& environment, const Installation& installation, Progress& progress) {
  Strings numbers;
  for (const std::size_t job : jobs) numbers.push_back(std::to_string(job + 1));
  replace_file(out / "tests-to-run", "0,0,0," + join(numbers, ",") + "\n");
  Process ctest({{installation.ctest, "--parallel", std::to_string(processors), "--tests-information",
                  out / "tests-to-run", "--fixture-exclude-cleanup", "gamut"},
                 environment,
                 out});
  follow(ctest, progress, [&] {
    for (const std::string& line : ctest.out().read_lines()) show_ctest_line(line, progress);
    for (const std::string& line : ctest.err().read_lines()) {
      if (line.starts_with("CMake Error") || line.starts_with("Problem")) progress.say(line);
    }
  });
  end_descendants(kTimeToStop);
}

// This is for a machine without CTest, such as one that runs a bundle.
void run_in_turn(const JobIndexes& jobs, const Plan& plan, const fs::path& out,
                 const Environment& environment, const Installation& installation, Progress& progress) {
  for (const std::size_t job : jobs) {
    if (pending_interrupt() != 0) return;
    progress.begin(job);
    Process worker({{installation.gamut, "work", out / plan.jobs.at(job).folder}, environment, out});
    follow(worker, progress, [&] {
      worker.out().read();
      for (const std::string& line : worker.err().read_lines()) progress.say(line);
    });
    const std::optional<Exit> exit = worker.exit();
    end_descendants(kTimeToStop);
    if (!exit) return;
    const auto without_pass =
        exit->code == kSkipStatus ? Progress::Outcome::skipped : Progress::Outcome::failed;
    progress.end(job, exit->ok() ? Progress::Outcome::passed : without_pass);
  }
}

}  // namespace

Results record(const Plan& plan, const fs::path& out, const Context& context, Unstarted unstarted) {
  Results results = collect_results(plan, out, context.data, unstarted);
  hide_secrets(results);
  write_records(results, out, context);
  return results;
}

Results record_saved_plan(const fs::path& out, const Context& context, Unstarted unstarted) {
  Plan plan = load_plan(out);
  put_back_known_secrets(plan);
  return record(plan, out, context, unstarted);
}

Results lay_out(const Plan& plan, const fs::path& out, EarlierResults earlier, const Context& context) {
  Plan saved = plan;
  take_secrets(saved);
  prepare_job_folders(saved, out, earlier, secrets_of(plan));
  save_plan(saved, out);
  replace_file(out / kResourceFile, resource_file(plan));
  replace_file(out / "CTestTestfile.cmake", ctest_file(plan, context.installation.gamut, out));
  return record(plan, out, context);
}

void execute(const JobIndexes& jobs, const Plan& plan, const fs::path& out, std::size_t cores,
             const Context& context, SoakRound round) {
  std::optional<CorePool> pool;
  if (cores > 1 && std::ranges::all_of(plan.configurations, may_use_core_pool))
    pool.emplace(static_cast<unsigned>(cores));
  Plan saved = plan;
  const Environment environment{{kPlanSecrets, take_secrets(saved)},
                                {kCorePoolVariable, pool ? pool->path() : ""},
                                {kSoakRunsVariable, round.runs != 0 ? std::to_string(round.runs) : ""},
                                {kNewProgramsVariable, round.draws_new_programs ? "1" : ""}};
  Progress progress(plan, jobs, out, context.is_verbose);
  adopt_orphans();
  if (has_ctest(context.installation)) {
    run_ctest(jobs, out, pool ? processors_for_pool(cores) : cores, environment, context.installation,
              progress);
  } else {
    run_in_turn(jobs, plan, out, environment, context.installation, progress);
  }
  for (const std::size_t job : jobs) gather_logs(out / plan.jobs.at(job).folder);
}

}  // namespace gamut
