#include <sched.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "harness/bisect/bisect.h"
#include "harness/cli/commands.h"
#include "harness/record/results.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/support/progress.h"

namespace gamut {
namespace {

// Those that this process may use, which in a container or a batch job is fewer than the machine has.
unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

// One value each time, so that it cannot swallow the matrix file that follows.
void add_repeatable(CLI::App& command, const char* flag, Strings& values, const char* value_name,
                    const char* help) {
  command.add_option(flag, values, help)->allow_extra_args(false)->type_name(value_name);
}

// An unset shell variable must not pass for the default.
std::string not_empty(const std::string& value) {
  return value.empty() ? "it is empty" : "";
}

CLI::App& add_matrix_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  command
      .add_option("matrix", arguments.matrix,
                  "The matrix file (default: $GAMUT_MATRIX, or else the MPI on PATH)")
      ->type_name("FILE");
  command
      .add_option("--mpicxx", arguments.mpicxx,
                  "Test the MPI of this compiler wrapper, without a matrix file")
      ->type_name("PROGRAM");
  add_repeatable(command, "--stack", arguments.stacks, "NAME", "Only this stack; may be repeated");

  command.add_option("-j,--jobs", arguments.plan.parallel_jobs, "Cores to use (default: all)")
      ->check(CLI::Range(1, 65536).description(""))
      ->type_name("N");
  return command;
}

CLI::App& with_suites(CLI::App& command, Arguments& arguments) {
  add_repeatable(command, "--suite", arguments.suites, "NAME", "Only this suite; may be repeated");
  command
      .add_option("--hdf5", arguments.hdf5,
                  "The HDF5 of stacks that name none, or 'none' (default: look for one)")
      ->check(not_empty)
      ->type_name("PREFIX");
  command.add_option("--kokkos", arguments.kokkos, "Likewise, the Kokkos")
      ->check(not_empty)
      ->type_name("PREFIX");
  return command;
}

CLI::App& add_launching_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = add_matrix_command(app, name, help, arguments);
  add_repeatable(command, "--transport", arguments.plan.transports, "NAME",
                 "Only this transport; may be repeated");
  add_repeatable(
      command, "--launcher", arguments.launchers, "NAME",
      "In place of the matrix's: mpirun, srun, srun-pmi2, srun-pmix, flux and so on; may be repeated");
  command.add_option("--wrapper", arguments.wrapper, "Around each rank, as in 'valgrind -q'")
      ->type_name("COMMAND");
  add_repeatable(command, "--placement", arguments.placements, "NAME",
                 "same-gpu, same-node, isolated or cross-node; may be repeated");
  command
      .add_option("--nodes", arguments.nodes,
                  "For the placement cross-node, which it turns on (default: the matrix's)")
      ->check(CLI::Range(1, 100000).description(""))
      ->type_name("N");
  add_repeatable(command, "--fault", arguments.faults, "NAME",
                 "On soft: none, out-of-memory, no-ipc or no-peer-access; may be repeated");
  command
      .add_option("--seed", arguments.seed,
                  "Of softgpu's schedule and the random datatypes (default: the matrix's, or 1)")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{UINT32_MAX}).description(""))
      ->type_name("N");
  command
      .add_option("--device", arguments.device, "auto, cuda, soft or none (default: the matrix's, or auto)")
      ->type_name("DEVICE");
  return command;
}

CLI::App& add_planning_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = with_suites(add_launching_command(app, name, help, arguments), arguments);
  add_repeatable(command, "--filter", arguments.plan.filters, "GLOB",
                 "Only cases that match, as in 'pingpong/*/device_to_*'; may be repeated");
  command
      .add_option("--level", arguments.level, "smoke, standard or full (default: the matrix's, or standard)")
      ->type_name("LEVEL");
  command
      .add_option("--scratch", arguments.scratch,
                  "The folder that amr and io write to (default: the matrix's, or $TMPDIR)")
      ->check(not_empty)
      ->type_name("DIR");
  return command;
}

void add_program_options(CLI::App& command, WatchRequest& request, const char* ranks_help) {
  command.add_option("-n,--ranks", request.ranks, ranks_help)
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  command
      .add_option("--timeout", request.seconds, "After which the command counts as hanging (default: 300)")
      ->check(CLI::Range(0.001, 1e6).description(""))
      ->type_name("SECONDS");
  add_repeatable(command, "--harmless", request.harmless, "REGEX",
                 "Lines of its output that match are no errors; may be repeated");
}

CLI::App& add_watch_command(CLI::App& app, Arguments& arguments, WatchRequest& request) {
  CLI::App& command = add_launching_command(
      app, "watch", "Run your own program, named after --, under a configuration and judge it", arguments);
  add_program_options(command, request, "How many ranks (default: 2)");
  command
      .add_option("--out", arguments.out, "Where results.json, junit.xml and the logs go (default: nowhere)")
      ->type_name("DIR");
  command.footer("Example: gamut watch --device soft -n 2 -- ./app --size 1024");
  return command;
}

CLI::Option* add_text(CLI::App& command, const char* flag, std::string& value, const char* value_name,
                      const char* help) {
  return command.add_option(flag, value, help)->check(not_empty)->type_name(value_name);
}

CLI::App& add_bisect_command(CLI::App& app, Arguments& arguments, BisectRequest& request) {
  CLI::App& command = add_planning_command(
      app, "bisect", "Find the release, commit or setting that made the difference", arguments);
  add_text(command, "--conda", request.conda, "PACKAGE", "Vary the release of this conda-forge package");
  command.add_option("--prefixes", request.prefixes, "Vary among these installations, oldest first")
      ->type_name("DIR");
  command.add_option("--modules", request.modules, "Vary among these modules, oldest first")
      ->type_name("MODULE");
  CLI::Option* git =
      add_text(command, "--git", request.git, "CHECKOUT", "Vary the commit; the checkout is only read");
  CLI::Option* step = command.add_flag("--step", request.is_step,
                                       "Be one step of your own `git bisect run`: exit 0, 1 or 125");
  CLI::Option* good_env = add_text(command, "--good-env", request.good_environment, "FILE",
                                   "Vary the variables in which this file, from `env`,");
  add_text(command, "--bad-env", request.bad_environment, "FILE", "and this one differ")->needs(good_env);
  good_env->needs("--bad-env");
  CLI::Option* good = add_text(command, "--good", request.good, "VERSION",
                               "The end without the symptom; if it is the newer, the fix is sought");
  add_text(command, "--bad", request.bad, "VERSION", "The end with it")->needs(good);
  good->needs("--bad");
  add_text(command, "--build", request.build, "COMMAND",
           "For sh: builds the checkout, and installs into $GAMUT_PREFIX");
  add_text(command, "--part", request.part, "PART",
           "What a prefix or build is: mpi (the default), kokkos, hdf5, or a library such as UCX");
  command.add_flag("--first-parent", request.first_parent, "Take a merge for one change")->needs(git);
  command.add_flag("--fixed", request.seeks_fix, "A step exits 1 where the symptom is gone")->needs(step);
  add_text(command, "--symptom", request.symptom, "TEXT",
           "A diagnosis, a verdict or a regex (default: the bad end's commonest failure)");
  command.add_flag("--strict", arguments.plan.strict, "A known issue may be the symptom");
  command
      .add_option("--confidence", request.confidence,
                  "That a flaky test has not misled; 0 repeats nothing (default: 0.95)")
      ->type_name("P");
  command
      .add_option("--tries", request.tries,
                  "Runs for the symptom to show at the bad end (default: 10), or in a step (1)")
      ->check(CLI::Range(1, 200).description(""))
      ->type_name("N");
  add_program_options(command, request.command,
                      "Launch the command after -- as N ranks (default: it starts its own job)");
  add_text(command, "--out", arguments.out, "DIR",
           "For the report and the logs; a search resumes from there (default: gamut-bisect)");
  command.footer(
      "Examples:\n"
      "  gamut bisect --conda openmpi --good 4.1.6 --bad 5.0.8 --filter 'datatypes/*/host_to_host'\n"
      "  gamut bisect --git ~/ompi --good v5.0.5 --bad v5.0.6 --build ~/build.sh -- ./test.sh\n"
      "Exit status: 0 found; 1 several are left that could not be judged; 2 bad usage; 3 no search was "
      "possible.");
  return command;
}

std::array<CLI::Option*, 2> add_compare_options(CLI::App& command, CompareOptions& options) {
  return {command
              .add_option("--pair", options.pairs,
                          "Compare this old stack or configuration with that new one; may be repeated")
              ->allow_extra_args(false)
              ->type_name("OLD=NEW"),
          command
              .add_option("--speed-tolerance", options.least_speed_change,
                          "How much more than the noise a speed may change (default: 50)")
              ->check(CLI::Validator(
                  [](const std::string& text) {
                    return std::atof(text.c_str()) >= 0 ? "" : "it takes a number from 0";
                  },
                  ""))
              ->type_name("PERCENT")};
}

CLI::App& add_run_command(CLI::App& app, Arguments& arguments) {
  CLI::App& run = add_planning_command(app, "run", "Run the matrix and print its verdicts", arguments);
  run.add_option("--out", arguments.out,
                 "Where report.html, results.json, junit.xml and the logs go (default: gamut-results)")
      ->type_name("DIR");
  run.add_flag("--strict", arguments.plan.strict, "Known issues excuse nothing");
  run.add_flag("--rerun-failed", arguments.rerun_failed,
               "Run only the suites that were unexpected or unfinished in --out");
  run.add_flag("--resume", arguments.resume, "Run only what an interrupted run in --out has left")
      ->excludes("--rerun-failed");
  CLI::Option* baseline = add_text(run, "--baseline", arguments.baseline, "RUN",
                                   "Compare with this run; a failure that it had too is expected");
  for (CLI::Option* option : add_compare_options(run, arguments.compare)) option->needs(baseline);
  add_text(run, "--accept", arguments.accept, "FILE", "Hold the results to this acceptance file");
  add_text(run, "--shard", arguments.shard, "I/N", "Run one of N parts, for `gamut merge`")
      ->excludes("--accept")
      ->excludes(baseline);
  run.add_flag("--submit", arguments.submit,
               "Build here, and run in a new allocation of the launcher's batch system");
  run.add_option("--submit-arg", arguments.submit_arguments,
                 "For salloc or flux alloc, as in --submit-arg=--time=60; may be repeated")
      ->allow_extra_args(false)
      ->needs("--submit")
      ->type_name("WORD");
  return run;
}

using Commands = std::map<const CLI::App*, int (*)(const Arguments&)>;

Commands add_stored_commands(CLI::App& app, Arguments& arguments) {
  CLI::App* compare = app.add_subcommand("compare", "Say what changed between two runs");
  compare->add_option("runs", arguments.runs, "The old and the new: each a run's folder, or its results.json")
      ->required()
      ->expected(2)
      ->type_name("RUN");
  add_compare_options(*compare, arguments.compare);
  add_text(*compare, "--format", arguments.format, "FORMAT", "text (the default), markdown or json");
  compare
      ->add_flag_callback(
          "--json", [&] { arguments.format = "json"; }, "The same as --format json")
      ->excludes("--format");
  compare->footer(
      "Exit status: 0 no regression; 1 a regression or lost coverage; 2 a bad file; 3 nothing in common.");

  CLI::App* report = app.add_subcommand("report", "Make one page from one or more runs");
  add_text(*report, "--out", arguments.out, "FILE", "The page (default: report.html)");
  CLI::App* merge = app.add_subcommand("merge", "Make one run of several, such as shards");
  add_text(*merge, "--out", arguments.out, "DIR", "Where its records go")->required();
  add_text(*merge, "--accept", arguments.accept, "FILE", "Hold the results to this acceptance file");
  CLI::App* accept = app.add_subcommand("accept", "Hold runs to an acceptance file");
  add_text(*accept, "file", arguments.accept, "FILE", "What must hold")->required();
  for (CLI::App* command : {report, merge, accept})
    command->add_option("runs", arguments.runs, "Each a run's folder, or its results.json")
        ->required()
        ->type_name("RUN");
  return {
      {compare, compare_command}, {report, report_command}, {merge, merge_command}, {accept, accept_command}};
}

CLI::App& add_bundle_command(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      with_suites(add_matrix_command(
                      app, "bundle",
                      "Pack Gamut and one stack for a machine with no network, compiler or MPI", arguments),
                  arguments);
  CLI::Option* sdk = command.add_flag("--sdk", arguments.sdk,
                                      "Pack no stack, but what it takes to build against that machine's MPI");
  for (const char* option : {"matrix", "--mpicxx", "--stack", "--suite", "--hdf5", "--kokkos"})
    sdk->excludes(option);
  command
      .add_option("--out", arguments.out, "The archive (default: gamut-bundle.tar.gz, or gamut-sdk.tar.gz)")
      ->type_name("FILE");
  return command;
}

void reject_unknown_command(CLI::App& app, const std::string& word) {
  const bool known =
      !app.get_subcommands([&](const CLI::App* command) { return command->get_name() == word; }).empty();
  if (!known && !word.starts_with('-'))
    Word{word, "usage"}.reject(unknown_word("command", word,
                                            {"run", "list", "build", "watch", "bundle", "doctor", "diagnose",
                                             "bisect", "compare", "report", "merge", "accept"}));
}

int dispatch(int argc, char** argv) {
  CLI::App app("Gamut tests whether an MPI stack moves device memory correctly.", "gamut");
  app.set_version_flag("--version", "gamut " GAMUT_VERSION);
  app.require_subcommand(1);
  app.footer(
      "Exit status: 0 nothing unexpected; 1 an unexpected verdict or an unmet `require`;\n2 bad usage or a "
      "bad file; 3 nothing could be tested, or nothing passed.");
  Arguments arguments;
  arguments.plan.parallel_jobs = usable_cores();
  std::string folder;

  const CLI::App& run = add_run_command(app, arguments);
  CLI::App& list = add_planning_command(app, "list", "Show what would run, with each launch line", arguments);
  list.add_flag("--cases", arguments.list_cases, "Name every case");
  const CLI::App& build = with_suites(
      add_matrix_command(app, "build", "Install and compile without launching", arguments), arguments);
  WatchRequest watched;
  const CLI::App& watch = add_watch_command(app, arguments, watched);
  BisectRequest sought;
  const CLI::App& bisect = add_bisect_command(app, arguments, sought);
  const Commands stored_commands = add_stored_commands(app, arguments);
  const CLI::App& bundle = add_bundle_command(app, arguments);
  const CLI::App& doctor = add_launching_command(
      app, "doctor", "Say in seconds what each stack can do, and what is wrong", arguments);
  CLI::App& diagnose = *app.add_subcommand("diagnose", "Name the cause of a failure from anyone's log");
  std::string log;
  diagnose.add_option("log", log, "The log; '-' is standard input")->required()->type_name("FILE");
  bool as_json = false;
  diagnose.add_flag("--json", as_json, "Print the findings as JSON");
  diagnose.footer("Exit status: 0 no error in the log; 1 an error, known or not; 2 it cannot be read.");

  // For CTest, and so left out of the help.
  CLI::App& plan = *add_planning_command(app, "plan", "", arguments).group("");
  plan.add_option("--out", arguments.out)->required();
  CLI::App& work = *app.add_subcommand("work")->group("");
  work.add_option("folder", folder)->required();
  app.add_subcommand("record")->group("")->add_option("folder", folder)->required();

  if (argc > 1) reject_unknown_command(app, argv[1]);
  arguments.words.assign(argv + 1, argv + argc);
  sought.command_line = "gamut " + Command{arguments.words}.shell_line();
  if (argc > 1 && (argv[1] == watch.get_name() || argv[1] == bisect.get_name())) {
    char** separator = std::find(argv, argv + argc, std::string_view("--"));
    if (separator != argv + argc) watched.program.assign(separator + 1, argv + argc);
    argc = static_cast<int>(separator - argv);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAsExpected : kBadInput;
  }
  for (const auto& [command, carry_out] : stored_commands) {
    if (command->parsed()) return carry_out(arguments);
  }
  arguments.has_jobs = run.count("--jobs") != 0;
  if (watch.parsed()) return watch_command(arguments, watched);
  sought.command.program = watched.program;
  sought.command.is_launched = bisect.count("--ranks") != 0;
  if (bisect.parsed()) return bisect_command(arguments, sought);
  if (doctor.parsed()) return doctor_command(arguments);
  if (diagnose.parsed()) return diagnose_command(log, as_json);
  if (bundle.parsed()) return bundle_command(arguments);
  if (run.count("--out") + plan.count("--out") == 0) arguments.out = "gamut-results";
  if (run.parsed()) return run_command(arguments);
  if (list.parsed()) return list_command(arguments);
  if (build.parsed()) return build_command(arguments);
  if (plan.parsed()) return plan_command(arguments);
  return work.parsed() ? work_command(folder) : record_command(folder);
}

int status_of(int argc, char** argv) try { return dispatch(argc, argv); } catch (const Interrupted&) {
  constexpr int kKilledBySignal = 128;
  announce("interrupted");
  return kKilledBySignal + pending_interrupt();
} catch (const InputError& error) {
  announce(error.what());
  return kBadInput;
} catch (const std::exception& error) {
  announce(error.what());
  return kNothingTested;
}

}  // namespace
}  // namespace gamut

int main(int argc, char** argv) {
  gamut::hold_interrupts();
  std::signal(SIGCHLD, SIG_DFL);  // if it was left ignored, no child's exit status could be had
  const int status = gamut::status_of(argc, argv);
  // `git bisect run` would take these two for a bad commit.
  char** end = std::find(argv, argv + argc, std::string_view("--"));
  const bool is_step = std::find(argv, end, std::string_view("--step")) != end;
  return is_step && (status == gamut::kBadInput || status == gamut::kNothingTested) ? gamut::kStepAbandoned
                                                                                    : status;
}
