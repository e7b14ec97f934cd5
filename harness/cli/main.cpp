#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "harness/cli/completion.h"
#include "harness/cli/grammar.h"
#include "harness/cli/options.h"
#include "harness/commands/bisect/bisect.h"
#include "harness/commands/commands.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

void reject_unknown_command(CLI::App& app, const std::string& word) {
  const bool known =
      !app.get_subcommands([&](const CLI::App* command) { return command->get_name() == word; }).empty();
  if (!known && !word.starts_with('-'))
    Word{word, "usage"}.reject(unknown_word("command", word, command_names(app)));
}

int carry_out(const CLI::App& command, CommandLine& line) {
  const std::string& name = command.get_name();
  Arguments& arguments = line.arguments;
  if (name == "run") {
    arguments.has_jobs = command.count("--jobs") != 0;
    if (command.count("--out") == 0) arguments.out = "gamut-results";
    return run_command(arguments);
  }
  if (name == "bisect") {
    line.sought.command_line = "gamut " + Command{arguments.words}.shell_line();
    line.sought.command.program = line.watched.program;
    line.sought.command.is_launched = command.count("--ranks") != 0;
    return bisect_command(arguments, line.sought);
  }
  if (name == "reproduce") return reproduce_command(line.reproduced);
  if (name == "watch") return watch_command(arguments, line.watched);
  if (name == "benchmark") return benchmark_command(arguments, line.measured);
  if (name == "calibrate") return calibrate_command(arguments, line.calibrated);
  if (name == "toolkit") return toolkit_command(line.toolkit);
  if (name == "diagnose") return diagnose_command(line.operand, line.as_json);
  if (name == "completion") return completion_command(line.operand);
  if (name == "work") return work_command(line.operand);
  if (name == "record") return record_command(line.operand);
  const std::map<std::string, int (*)(const Arguments&)> others{
      {"list", list_command},     {"build", build_command}, {"doctor", doctor_command},
      {"bundle", bundle_command}, {"plan", plan_command},   {"compare", compare_command},
      {"report", report_command}, {"merge", merge_command}, {"accept", accept_command}};
  return others.at(name)(arguments);
}

int dispatch(int argc, char** argv) {
  CLI::App app("Gamut tests whether an MPI stack moves device memory correctly.", "gamut");
  CommandLine line;
  line.arguments.plan.parallel_jobs = usable_cores();
  line.arguments.words.assign(argv + 1, argv + argc);
  define_commands(app, line);

  const std::string first = argc > 1 ? argv[1] : "-";
  // The shells' scripts call this, with words that are not yet a command line.
  if (first == "complete") {
    for (const std::string& word : completions(app, {argv + 2, argv + argc}, Context()))
      std::puts(word.c_str());
    return kAsExpected;
  }
  if (argc == 1 || (argc == 2 && first == "help")) {
    std::fputs(app.help().c_str(), argc == 1 ? stderr : stdout);
    return argc == 1 ? kBadInput : kAsExpected;
  }
  reject_unknown_command(app, first);
  if (first == "watch" || first == "bisect") {
    char** separator = std::find(argv, argv + argc, std::string_view("--"));
    if (separator != argv + argc) line.watched.program.assign(separator + 1, argv + argc);
    argc = static_cast<int>(separator - argv);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kAsExpected : kBadInput;
  }
  return carry_out(*app.get_subcommands().front(), line);
}

// If one of these was closed, the next file to be opened would take its number and get what is printed.
void occupy_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void check_output_was_written() {
  if (std::cout.flush() && std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  // A reader such as `head` may leave once it has all that it wants.
  pollfd output{STDOUT_FILENO, 0, 0};
  const bool reader_has_left = poll(&output, 1, 0) == 1 && (output.revents & POLLERR) != 0;
  if (!reader_has_left) throw std::runtime_error("cannot write to standard output");
}

int status_of(int argc, char** argv) try {
  const int status = dispatch(argc, argv);
  check_output_was_written();
  return status;
} catch (const Interrupted&) {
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
  gamut::occupy_standard_descriptors();
  gamut::hold_interrupts();
  std::signal(SIGCHLD, SIG_DFL);  // If this signal was left ignored, no child's exit status could be read.
  const int status = gamut::status_of(argc, argv);
  // `git bisect run` would take the statuses 2 and 3 for a bad commit.
  char** end = std::find(argv, argv + argc, std::string_view("--"));
  const bool is_step = std::find(argv, end, std::string_view("--step")) != end;
  return is_step && (status == gamut::kBadInput || status == gamut::kNothingTested) ? gamut::kStepAbandoned
                                                                                    : status;
}
