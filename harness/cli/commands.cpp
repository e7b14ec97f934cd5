#include "harness/cli/commands.h"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <cmath>
#include <csignal>
#include <iostream>

#include "harness/bundle/bundle.h"
#include "harness/doctor/doctor.h"
#include "harness/launch/descendants.h"
#include "harness/logs/log_reader.h"
#include "harness/logs/log_report.h"
#include "harness/plan/ctest_file.h"
#include "harness/plan/plan_file.h"
#include "harness/record/results.h"
#include "harness/report/calls.h"
#include "harness/report/findings.h"
#include "harness/report/listing.h"
#include "harness/report/table.h"
#include "harness/stacks/compile.h"
#include "harness/support/interrupt.h"
#include "harness/support/progress.h"
#include "harness/work/worker.h"

namespace gamut {
namespace {

// For workers to end their ranks and close their journals.
constexpr Seconds kTimeToStop{10};

// So that a run which ends early does not leave the last one's verdicts to pass for its own.
void set_records_aside(const fs::path& out) {
  if (!fs::exists(out / "plan.json")) return;
  for (const std::string name : {"results.json", "junit.xml", "table.txt", "calls.txt"}) {
    if (fs::exists(out / name)) fs::rename(out / name, out / (name + ".previous"));
  }
}

std::string selection(const Arguments& arguments) {
  Strings flags;
  const auto add = [&](const char* flag, const Strings& values) {
    for (const std::string& value : values) append(flags, {flag, shell_quoted(value)});
  };
  add("--stack", arguments.stacks);
  add("--suite", arguments.suites);
  add("--transport", arguments.plan.transports);
  add("--filter", arguments.plan.filters);
  add("--launcher", arguments.launchers);
  add("--placement", arguments.placements);
  add("--fault", arguments.faults);
  if (!arguments.level.empty()) add("--level", {arguments.level});
  return join(flags, " ");
}

// Running less than before would drop failures from the records.
void check_same_selection(const Arguments& arguments, const fs::path& out) {
  const fs::path file = out / "selection";
  const std::string earlier = fs::exists(file) ? read_file(file) : "";
  if (earlier != selection(arguments)) {
    throw InputError("--rerun-failed needs the selection of the earlier run, which was: " +
                     (earlier.empty() ? "everything" : earlier));
  }
}

void write_records(const Results& results, const fs::path& out, const Knowledge& knowledge) {
  replace_file(out / "results.json", results_json(results, knowledge));
  replace_file(out / "junit.xml", junit_xml(results, knowledge));
  replace_file(out / "table.txt", results_table(results, knowledge));
  replace_file(out / "calls.txt", calls_table(results));
}

Results record(const Plan& plan, const fs::path& out, const Knowledge& knowledge,
               Unstarted unstarted = Unstarted::missing) {
  Results results = collect_results(plan, out, knowledge, unstarted);
  write_records(results, out, knowledge);
  return results;
}

// Also records at once, in case nothing lives to record later.
Results lay_out(const Plan& plan, const fs::path& out, EarlierResults earlier, const Context& context) {
  save_plan(plan, out, earlier);
  replace_file(out / kResourceFile, resource_file(plan));
  replace_file(out / "CTestTestfile.cmake", ctest_file(plan, context.installation.gamut, out));
  return record(plan, out, context.knowledge);
}

// CTest's numbers of the jobs that have no finished, expected results yet.
Strings tests_to_run(const Results& so_far) {
  Strings numbers;
  std::size_t number = 0;
  for (const ConfigurationResults& configuration : so_far.configurations) {
    for (const SuiteResults& suite : configuration.suites) {
      ++number;
      if (!suite.finished || !suite.as_expected()) numbers.push_back(std::to_string(number));
    }
  }
  return numbers;
}

// CTest's lines are the progress display. Its status says nothing that the journals do not.
void run_ctest(const Strings& tests, const fs::path& out, unsigned parallel_jobs,
               const Installation& installation) {
  replace_file(out / "tests-to-run", "0,0,0," + join(tests, ",") + "\n");
  adopt_orphans();
  Process ctest({{installation.ctest, "--parallel", std::to_string(parallel_jobs), "--tests-information",
                  out / "tests-to-run", "--fixture-exclude-cleanup", "gamut"},
                 {},
                 out});
  const Regex progress(R"(^ *(\d+/\d+ +Test|Start) +#?\d+: )");
  while (pending_interrupt() == 0 && (ctest.out().is_open() || !ctest.exit())) {
    wait_briefly({ctest.out().descriptor(), ctest.err().descriptor()});
    for (const std::string& line : ctest.out().read_lines()) {
      if (progress.found_in(line)) std::cerr << line << '\n';
    }
    for (const std::string& line : ctest.err().read_lines()) {
      if (line.starts_with("CMake Error") || line.starts_with("Problem")) std::cerr << line << '\n';
    }
  }
  if (!ctest.exit()) ctest.signal_group(SIGTERM);
  end_descendants(kTimeToStop);
}

// Where there is no CTest, as in a bundle.
void run_in_turn(const Strings& tests, const Plan& plan, const fs::path& out, const Knowledge& knowledge) {
  for (const std::string& number : tests) {
    if (pending_interrupt() != 0) return;
    const Job& job = plan.jobs.at(std::stoul(number) - 1);
    const WorkOrder order = work_order(plan, job);
    announce("running " + test_name(order.configuration, job));
    work(order, out / job.folder, knowledge);
    record(plan, out, knowledge);
  }
}

}  // namespace

int run_command(const Arguments& arguments) {
  if (arguments.rerun_failed && !fs::exists(fs::path(arguments.out) / "plan.json")) {
    throw InputError("--rerun-failed: there is no earlier run in " + arguments.out);
  }
  const fs::path out = output_folder(arguments);
  const FileLock one_run_at_a_time(out / "lock");
  if (arguments.rerun_failed) check_same_selection(arguments, out);
  set_records_aside(out);
  const Context context;
  const Plan plan = chosen_plan(arguments, context);
  replace_file(out / "selection", selection(arguments));
  const auto earlier = arguments.rerun_failed ? EarlierResults::keep_if_unchanged : EarlierResults::discard;
  if (const Strings tests = tests_to_run(lay_out(plan, out, earlier, context)); !tests.empty()) {
    context.installation.ctest.empty()
        ? run_in_turn(tests, plan, out, context.knowledge)
        : run_ctest(tests, out, arguments.plan.parallel_jobs, context.installation);
  }
  const Results results = record(plan, out, context.knowledge);
  std::cout << '\n'
            << results_table(results, context.knowledge)
            << "Which call works on which memory: " << (out / "calls.txt").string()
            << "\nResults: " << (out / "results.json").string() << std::endl;
  throw_if_interrupted();
  return results.exit_status();
}

int list_command(const Arguments& arguments) {
  const Context context;
  const Plan plan = chosen_plan(arguments, context);
  std::cout << plan_listing(plan, arguments.list_cases);
  const bool anything =
      std::ranges::any_of(plan.configurations, [](const Configuration& c) { return c.blocked.empty(); });
  return anything ? kAsExpected : kNothingTested;
}

int build_command(const Arguments& arguments) {
  const Context context;
  const Matrix matrix = chosen_matrix(arguments, context);
  if (matrix.mpi_suites().empty()) return kAsExpected;  // CMake has built the driver suite
  bool built_any = false;
  bool failed_any = false;
  for (const StackSpec& spec : matrix.stacks) {
    try {
      const Stack stack = find_stack(spec, context.knowledge, context.installation);
      const auto built =
          build_suites(matrix.mpi_suites(), stack, spec, context.installation, arguments.plan.parallel_jobs);
      for (const std::string& suite : matrix.mpi_suites())
        std::cout << spec.name << ": " << built.at(suite).binary.string() << '\n';
      built_any = true;
      for (const auto& [suite, binary] : built) failed_any = failed_any || binary.lacks_named_part();
    } catch (const AbsentStack& absent) {
      announce(absent.what());
    } catch (const SetupError& error) {
      announce(spec.name + " is blocked: " + error.what());
      failed_any = true;
    }
  }
  if (!built_any) return kNothingTested;
  return failed_any ? kUnexpected : kAsExpected;
}

int watch_command(Arguments arguments, const WatchRequest& request) {
  if (request.program.empty()) throw InputError("usage: gamut watch [OPTIONS] -- COMMAND...");
  if (std::isnan(request.seconds)) throw InputError("--timeout takes a number of seconds");
  Context context;
  context.add_harmless(request.harmless);
  Matrix matrix = chosen_matrix(arguments, context);
  matrix.suites.clear();
  for (StackSpec& stack : matrix.stacks) {
    stack.require.clear();
    if (stack.transports.empty() && stack.ucx_tls.empty() && arguments.plan.transports.empty())
      stack.transports = {"default"};
  }
  arguments.plan.needs_cases = false;
  arguments.plan.most_ranks = static_cast<std::size_t>(request.ranks);
  const fs::path out = arguments.out.empty() ? fs::path() : output_folder(arguments);
  const Results results =
      watch(plan_of(matrix, arguments, context), request, out, context.knowledge, context.installation);
  if (!out.empty()) write_records(results, out, context.knowledge);
  std::cout << '\n' << watch_report(results, context.knowledge) << std::flush;
  throw_if_interrupted();
  return results.exit_status();
}

int bundle_command(const Arguments& arguments) {
  const Context context;
  const fs::path archive = fs::absolute(!arguments.out.empty() ? arguments.out
                                        : arguments.sdk        ? "gamut-sdk.tar.gz"
                                                               : "gamut-bundle.tar.gz");
  if (!archive.string().ends_with(".tar.gz"))
    throw InputError("--out: the name of the archive has to end in .tar.gz");
  if (!fs::is_directory(archive.parent_path()))
    throw InputError("--out: there is no folder " + archive.parent_path().string());
  std::cout << (arguments.sdk ? make_sdk(archive, context.installation)
                              : make_bundle(archive, chosen_matrix(arguments, context), context.knowledge,
                                            context.installation, arguments.plan.parallel_jobs));
  return kAsExpected;
}

int doctor_command(const Arguments& arguments) {
  const Context context;
  return doctor(chosen_matrix(arguments, context), chosen_options(arguments, context), context.knowledge,
                context.installation);
}

int diagnose_command(const std::string& log, bool as_json) {
  const Context context;
  LogScanner scanner(context.knowledge);
  read_log(log, [&](std::uint64_t number, const std::string& text) { scanner.add(number, text); });
  const LogFindings found = scanner.finish();
  std::cout << (as_json ? log_report_json(found) : log_report(found));
  return shows_failure(found) ? kUnexpected : kAsExpected;
}

int plan_command(const Arguments& arguments) {
  const fs::path out = output_folder(arguments);
  set_records_aside(out);
  const Context context;
  lay_out(chosen_plan(arguments, context), out, EarlierResults::keep_if_unchanged, context);
  return kAsExpected;
}

int work_command(const fs::path& job_folder) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // CTest does not pass on its own end
  const Context context;
  WorkOrder order = load_work_order(job_folder);
  take_dealt_gpus(order.configuration);
  work(order, job_folder, context.knowledge);
  if (pending_interrupt() != 0) {
    // CTest will not get as far as the test that records.
    const fs::path out = job_folder.parent_path().parent_path();
    record(load_plan(out), out, context.knowledge);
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
  const Results results = record(load_plan(out), out, context.knowledge, Unstarted::left_out);
  std::cout << results_table(results, context.knowledge);
  if (!results.unmet_requirements.empty()) return kUnexpected;
  return results.anything_passed() ? kAsExpected : kNothingTested;
}

}  // namespace gamut
