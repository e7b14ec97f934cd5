#include "harness/cli/grammar.h"

#include "harness/cli/options.h"

namespace gamut {
namespace {

constexpr const char* kStatusOfRuns =
    "0 nothing unexpected; 1 an unexpected verdict or an unmet `require`;\n2 bad usage or a bad file; 3 "
    "nothing could be tested, or nothing passed";

void add_examples(CLI::App& command, const Strings& examples, const std::string& status = "") {
  command.footer("Examples:\n  gamut " + join(examples, "\n  gamut ") +
                 (status.empty() ? "" : "\n\nExit status: " + status + "."));
}

void add_run_command(CLI::App& app, Arguments& arguments) {
  CLI::App& run = add_planning_command(app, "run", "Run the matrix and print its verdicts", arguments);
  add_value(run, "--out", arguments.out, "DIR",
            "Where report.html, results.json, junit.xml and the logs go (default: gamut-results)");
  run.add_flag("--strict", arguments.plan.strict,
               "Known defects excuse nothing, and no program is steered around them");
  run.add_flag("-v,--verbose", arguments.plan.is_verbose,
               "Print each suite as it runs, the tables, and every finding");
  add_ranks_option(run, arguments);
  add_sweep_options(run, arguments);
  add_value(run, "--repeat", arguments.repeat, "N", "Run each case N times, and count its failures")
      ->check(between(1, 100000000));
  add_text(run, "--duration", arguments.duration, "TIME",
           "Repeat the cases for about this long, as in 90s, 30m or 12h");
  run.add_flag("--rerun-failed", arguments.rerun_failed,
               "Run only the suites that were unexpected or unfinished in --out");
  run.add_flag("--resume", arguments.resume, "Run only what an interrupted run in --out has left")
      ->excludes("--rerun-failed");
  CLI::Option* baseline = add_text(run, "--baseline", arguments.baseline, "RUN",
                                   "Compare with this run; a failure that it had too is expected");
  for (CLI::Option* option : add_compare_options(run, arguments.compare)) option->needs(baseline);
  add_text(run, "--accept", arguments.accept, "FILE", "Check the results against this acceptance file");
  add_text(run, "--shard", arguments.shard, "I/N", "Run one of N parts, for `gamut merge`")
      ->excludes("--accept")
      ->excludes(baseline);
  run.add_flag("--submit", arguments.submit,
               "Build here, and run in a new allocation of the launcher's batch system");
  add_repeatable(run, "--submit-arg", arguments.submit_arguments, "WORD",
                 "For salloc or flux alloc, as in --submit-arg=--time=60; may be repeated")
      ->needs("--submit");
  add_examples(
      run,
      {"run --level smoke", "run matrix.toml --filter 'collectives/iallreduce/*' --baseline last-week",
       "run site.toml --submit --nodes 16 --accept accept.toml"},
      kStatusOfRuns);
}

void add_watch_command(CLI::App& app, Arguments& arguments, WatchRequest& request) {
  CLI::App& command = add_launching_command(
      app, "watch", "Run your own program, named after --, under a configuration and judge it", arguments);
  add_program_options(command, request, "How many ranks (default: 2)");
  add_value(command, "--out", arguments.out, "DIR",
            "Where results.json, junit.xml and the logs go (default: nowhere)");
  add_examples(command, {"watch --device soft -n 2 -- ./app --size 1024"});
}

void add_bisect_command(CLI::App& app, Arguments& arguments, BisectRequest& request) {
  CLI::App& command = add_planning_command(
      app, "bisect", "Find the release, commit or setting that made the difference", arguments);
  add_text(command, "--conda", request.conda, "PACKAGE", "Vary the release of this conda-forge package");
  add_value(command, "--prefixes", request.prefixes, "DIR", "Vary among these installations, oldest first");
  add_value(command, "--modules", request.modules, "MODULE", "Vary among these modules, oldest first");
  CLI::Option* git =
      add_text(command, "--git", request.git, "CHECKOUT", "Vary the commit; the checkout is only read");
  CLI::Option* step = command.add_flag("--step", request.is_step,
                                       "Be one step of your own `git bisect run`: exit 0, 1 or 125");
  CLI::Option* good_env = add_text(command, "--good-env", request.good_environment, "FILE",
                                   "Vary the settings; this file has the good run's `env`");
  add_text(command, "--bad-env", request.bad_environment, "FILE", "This file has the bad run's `env`")
      ->needs(good_env);
  good_env->needs("--bad-env");
  CLI::Option* good = add_text(command, "--good", request.good, "VERSION",
                               "The end without the symptom; if it is the newer, the fix is sought");
  add_text(command, "--bad", request.bad, "VERSION", "The end with the symptom")->needs(good);
  good->needs("--bad");
  add_text(command, "--build", request.build, "COMMAND",
           "A shell command that builds and installs into $GAMUT_PREFIX");
  add_text(command, "--part", request.part, "PART",
           "What a prefix or build is: mpi (the default), kokkos, hdf5, or a library such as UCX");
  command.add_flag("--first-parent", request.first_parent, "Treat each merge as one change")->needs(git);
  command.add_flag("--fixed", request.seeks_fix, "A step exits 1 where the symptom is gone")->needs(step);
  add_text(command, "--symptom", request.symptom, "TEXT",
           "A diagnosis, a verdict or a regex (default: the bad end's commonest failure)");
  command.add_flag("--strict", arguments.plan.strict, "A known defect may be the symptom");
  add_value(command, "--confidence", request.confidence, "P",
            "How sure the answer has to be; 0 repeats no test (default: 0.95)");
  add_value(command, "--tries", request.tries, "N",
            "Runs for the symptom to show at the bad end (default: 10), or in a step (1)")
      ->check(between(1, 200));
  add_program_options(command, request.command,
                      "Launch the command after -- as N ranks (default: it starts its own job)");
  add_text(command, "--out", arguments.out, "DIR",
           "For the report and the logs; a search resumes from there (default: gamut-bisect)");
  add_examples(command,
               {"bisect --conda openmpi --good 4.1.6 --bad 5.0.8 --filter 'datatypes/*/host_to_host'",
                "bisect --git ~/ompi --good v5.0.5 --bad v5.0.6 --build ~/build.sh -- ./test.sh"},
               "0 found; 1 several are left that could not be judged; 2 bad usage; 3 no search was possible");
}

void add_reproduce_command(CLI::App& app, ReproduceRequest& request) {
  CLI::App& command =
      *app.add_subcommand("reproduce", "Turn a failed case into a short C program and a bug report");
  add_text(command, "run", request.run, "RUN", "The folder of the run")->required();
  add_text(command, "case", request.case_name, "CASE", "The case that failed")->required();
  add_text(command, "--configuration", request.configuration, "ID",
           "Where it failed: a configuration, a stack or a glob (default: the first)");
  add_text(command, "--out", request.out, "DIR",
           "For reproducer.c, reproducer.json and report.md (default: gamut-reproducer)");
  add_value(command, "--timeout", request.seconds, "SECONDS", "Stop shrinking after this long (default: 40)")
      ->check(between(1.0, 1e6));
  add_examples(
      command, {"reproduce gamut-results collectives/ibcast/inter/host_to_host --out ibcast"},
      "0 a program is confirmed, or this kind of case has none; 1 only the report was written; 2 bad usage");
}

void add_stored_commands(CLI::App& app, Arguments& arguments) {
  CLI::App* compare = app.add_subcommand("compare", "Say what changed between two runs");
  add_value(*compare, "runs", arguments.runs, "RUN",
            "The old and the new: each a run's folder, or its results.json")
      ->required()
      ->expected(2);
  add_compare_options(*compare, arguments.compare);
  add_text(*compare, "--format", arguments.format, "FORMAT", "text (the default), markdown or json");
  compare
      ->add_flag_callback(
          "--json", [&] { arguments.format = "json"; }, "The same as --format json")
      ->excludes("--format");
  add_examples(*compare, {"compare old-results new-results --pair ompi-4=ompi-5"},
               "0 no regression; 1 a regression or lost coverage; 2 a bad file; 3 nothing in common");

  CLI::App* report = app.add_subcommand("report", "Make one page from one or more runs");
  add_text(*report, "--out", arguments.out, "FILE", "The page (default: report.html)");
  CLI::App* merge = app.add_subcommand("merge", "Make one run of several, such as shards");
  add_text(*merge, "--out", arguments.out, "DIR", "Where its records go")->required();
  add_text(*merge, "--accept", arguments.accept, "FILE", "Check the results against this acceptance file");
  merge->add_flag("-v,--verbose", arguments.plan.is_verbose, "Print the tables, and every finding");
  CLI::App* accept = app.add_subcommand("accept", "Check runs against an acceptance file");
  add_text(*accept, "file", arguments.accept, "FILE", "What must hold")->required();
  for (CLI::App* command : {report, merge, accept})
    add_value(*command, "runs", arguments.runs, "RUN", "Each a run's folder, or its results.json")
        ->required();
  add_examples(*report, {"report monday tuesday --out week.html"});
  add_examples(*merge, {"merge shard-1 shard-2 --out whole"});
  add_examples(*accept, {"accept accept.toml gamut-results"}, "0 accepted; 1 not; 2 a bad file");
}

void add_bundle_command(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      with_suites(add_matrix_command(
                      app, "bundle",
                      "Pack Gamut and one stack for a machine with no network, compiler or MPI", arguments),
                  arguments);
  CLI::Option* sdk = command.add_flag("--sdk", arguments.sdk,
                                      "Pack no stack, but what it takes to build against that machine's MPI");
  for (const char* option : {"matrix", "--mpicxx", "--stack", "--suite", "--hdf5", "--kokkos"})
    sdk->excludes(option);
  add_value(command, "--out", arguments.out, "FILE",
            "The archive (default: gamut-bundle.tar.gz, or gamut-sdk.tar.gz)");
  add_examples(command, {"bundle matrix.toml --stack ours", "bundle --sdk"});
}

void add_calibrate_command(CLI::App& app, Arguments& arguments, CalibrationRequest& request) {
  CLI::App& command = add_matrix_command(
      app, "calibrate", "Run on this machine's GPU and on softgpu, and say where they differ", arguments);
  add_repeatable(command, "--filter", arguments.plan.filters, "GLOB",
                 "Only cases that match; the contract's begin with driver/; may be repeated");
  command.add_flag("--disruptive", arguments.allows_disruption,
                   "Also run the cases that fault the GPU on purpose or may fill it");
  add_value(command, "--minutes", request.minutes, "N", "Stop after this long (default: 7.5)")
      ->check(between(0.01, 1e4));
  add_text(command, "--out", arguments.out, "DIR", "A new or empty folder (default: calibration-results)");
  add_examples(command, {"calibrate", "calibrate --disruptive --minutes 20"},
               "0 no difference; 1 a difference, or cases are missing; 2 bad usage; 3 nothing was compared");
}

void add_benchmark_command(CLI::App& app, Arguments& arguments, BenchmarkRequest& request) {
  CLI::App& command =
      add_planning_command(app, "benchmark", "Measure Gamut's own speed against its goals", arguments);
  add_repeatable(command, "--only", request.measurements, "NAME",
                 (join(measurement_names(), ", ") + "; may be repeated").c_str());
  add_value(command, "--sample", request.sample, "N", "How many cases get a launch each (default: 100)")
      ->check(between(1, 1000000));
  add_text(command, "--outside", request.outside, "PROGRAM",
           "osu_latency or NetPIPE, built for this stack (default: one on PATH); for osu, the folder of OSU");
  add_repeatable(command, "--upgrade", request.upgrade, "SPEC",
                 "Another version of the stack's MPI, from conda-forge; may be repeated");
  add_text(command, "--against", request.against, "PROGRAM",
           "Another Gamut, for rate, compiling and records");
  add_text(command, "--results", request.results, "RUN", "A run, which records repeats into a large one");
  add_value(command, "--stored-cases", request.stored_cases, "N",
            "How many cases that has (default: 1000000)")
      ->check(between(1, 1900000));
  add_repeatable(command, "--checkout", request.checkouts, "DIR",
                 "For install: the old source, and then the new");
  add_examples(command,
               {"benchmark matrix.toml --only rate --against /opt/gamut-old/bin/gamut",
                "benchmark --mpicxx mpicxx.openmpi --only pingpong --outside NPopenmpi",
                "benchmark matrix.toml --stack ompi-4.1 --transport smcuda --upgrade openmpi=4.1.5"},
               "0 measured, whether or not each goal is met; 2 bad usage; 3 nothing could be measured");
}

void add_small_commands(CLI::App& app, CommandLine& line) {
  CLI::App& list =
      add_planning_command(app, "list", "Show what would run, with each launch line", line.arguments);
  add_ranks_option(list, line.arguments);
  add_sweep_options(list, line.arguments);
  list.add_flag("--cases", line.arguments.list_cases, "Name every case");
  add_examples(list, {"list matrix.toml --suite ipc --cases"});

  add_examples(
      with_suites(add_matrix_command(app, "build", "Install and compile without launching", line.arguments),
                  line.arguments),
      {"build site.toml -j 8"});
  add_examples(add_launching_command(
                   app, "doctor", "Say in seconds what each stack can do, and what is wrong", line.arguments),
               {"doctor", "doctor --mpicxx /opt/mpi/bin/mpicxx --launcher srun-pmix"}, kStatusOfRuns);

  CLI::App& toolkit =
      *app.add_subcommand("toolkit", "Print a folder whose bin/nvcc compiles CUDA source for softgpu");
  add_value(toolkit, "--clang", line.toolkit.clang, "PROGRAM",
            "Clang 19 (default: one on PATH, or from conda-forge)");
  add_value(toolkit, "--headers", line.toolkit.headers, "DIR",
            "The headers of CUDA 12.4 (default: this machine's, or from conda-forge)");
  add_examples(toolkit, {"toolkit", "toolkit --clang clang++-19 --headers /opt/cuda-12.4/include"});

  CLI::App& diagnose = *app.add_subcommand("diagnose", "Name the cause of a failure from anyone's log");
  add_value(diagnose, "log", line.operand, "FILE", "The log; '-' is standard input")->required();
  diagnose.add_flag("--json", line.as_json, "Print the findings as JSON");
  add_examples(diagnose, {"diagnose slurm-1234.out"},
               "0 no error in the log; 1 an error, known or not; 2 it cannot be read");

  CLI::App& completion =
      *app.add_subcommand("completion", "Print the script that completes these commands in a shell");
  add_value(completion, "shell", line.operand, "SHELL", "bash, zsh or fish")->required();
  add_examples(completion, {"completion bash >> ~/.bash_completion"});
}

// Only CTest calls these commands, so the help leaves them out.
void add_private_commands(CLI::App& app, CommandLine& line) {
  CLI::App* plan = add_planning_command(app, "plan", "", line.arguments).group("");
  plan->add_option("--out", line.arguments.out)->required();
  plan->add_flag("--print-secrets", line.arguments.prints_secrets);
  for (const char* name : {"work", "record"})
    app.add_subcommand(name)->group("")->add_option("folder", line.operand)->required();
}

}  // namespace

void define_commands(CLI::App& app, CommandLine& line) {
  app.set_version_flag("--version", "gamut " GAMUT_VERSION);
  app.require_subcommand(1);
  add_run_command(app, line.arguments);
  add_small_commands(app, line);
  add_watch_command(app, line.arguments, line.watched);
  add_bisect_command(app, line.arguments, line.sought);
  add_reproduce_command(app, line.reproduced);
  add_stored_commands(app, line.arguments);
  add_bundle_command(app, line.arguments);
  add_calibrate_command(app, line.arguments, line.calibrated);
  add_benchmark_command(app, line.arguments, line.measured);
  add_private_commands(app, line);
  add_examples(
      app,
      {"doctor              what the MPI on PATH can do", "run --level smoke   its verdicts, in seconds",
       "run --help          each command has its own help"},
      kStatusOfRuns);
}

}  // namespace gamut
