#include "harness/pipeline/execution.h"

#include <csignal>
#include <iostream>

#include "harness/batch/ctest_file.h"
#include "harness/launch/descendants.h"
#include "harness/pipeline/records.h"
#include "harness/record/plan_file.h"
#include "harness/record/plan_secrets.h"
#include "harness/record/results_json.h"
#include "harness/support/interrupt.h"
#include "harness/support/terminal.h"
#include "harness/support/version.h"
#include "harness/work/worker.h"

namespace gamut {
namespace {

// The workers get this long to end their ranks and close their journals.
constexpr Seconds kTimeToStop{10};
constexpr Seconds kLongestSilence{60};

// An installed Gamut takes the ctest on PATH, which may be too old to assign GPUs and nodes.
bool has_ctest(const Installation& installation) {
  if (installation.ctest.empty()) return false;
  const auto version =
      Regex(R"(version (\d+\.\d+))").capture(capture({{installation.ctest, "--version"}}).out);
  return version_in_range(version.value_or(""), ">=3.18");
}

// Without --verbose, a suite that fails is named at once, and otherwise there is a sign of life now and then.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool is_verbose) : is_verbose_(is_verbose) {}

  void show(const std::string& ctest_line) {
    const std::optional<std::string> done = end_of_test_.capture(ctest_line);
    if (is_verbose_ ? done || start_of_test_.found_in(ctest_line) : done && failure_.found_in(ctest_line)) {
      std::cerr << ctest_line << '\n';
    } else if (done && Clock::now() - last_line_ > kLongestSilence) {
      announce(*done + " suites are done");
    } else {
      return;
    }
    last_line_ = Clock::now();
  }

 private:
  bool is_verbose_;
  Regex start_of_test_{R"(^ *Start +\d+: )"};
  Regex end_of_test_{R"(^ *(\d+/\d+) +Test +#\d+: )"};
  Regex failure_{R"(\*\*\*(Failed|Timeout|Exception))"};
  Clock::time_point last_line_ = Clock::now();
};

// CTest's status says nothing that the journals do not.
void run_ctest(const Strings& tests, const fs::path& out, std::size_t parallel_jobs, bool is_verbose,
               const Environment& secrets, const Installation& installation) {
  replace_file(out / "tests-to-run", "0,0,0," + join(tests, ",") + "\n");
  adopt_orphans();
  Process ctest({{installation.ctest, "--parallel", std::to_string(parallel_jobs), "--tests-information",
                  out / "tests-to-run", "--fixture-exclude-cleanup", "gamut"},
                 secrets,
                 out});
  ProgressDisplay progress(is_verbose);
  ctest.wait_for([&] {
    for (const std::string& line : ctest.out().read_lines()) progress.show(line);
    for (const std::string& line : ctest.err().read_lines()) {
      if (line.starts_with("CMake Error") || line.starts_with("Problem")) std::cerr << line << '\n';
    }
    return pending_interrupt() != 0 || (!ctest.out().is_open() && ctest.exit());
  });
  if (!ctest.exit()) ctest.signal_group(SIGTERM);
  end_descendants(kTimeToStop);
}

// This is for a machine without CTest, such as one that runs a bundle.
void run_in_turn(const Strings& tests, const Plan& plan, const fs::path& out, const Context& context) {
  for (const std::string& number : tests) {
    if (pending_interrupt() != 0) return;
    const Job& job = plan.jobs.at(std::stoul(number) - 1);
    const WorkOrder order = work_order(plan, job);
    if (context.is_verbose) announce("running " + test_name(order.configuration, job));
    work(order, out / job.folder, context.data);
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

void execute(const Strings& tests, const Plan& plan, const fs::path& out, std::size_t at_once,
             const Context& context) {
  Plan saved = plan;
  const Environment secrets{{kPlanSecrets, take_secrets(saved)}};
  if (has_ctest(context.installation)) {
    run_ctest(tests, out, at_once, context.is_verbose, secrets, context.installation);
  } else {
    run_in_turn(tests, plan, out, context);
  }
}

}  // namespace gamut
