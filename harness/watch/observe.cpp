#include "harness/watch/observe.h"

#include <csignal>
#include <fstream>
#include <iostream>
#include <sstream>

#include "harness/judge/diagnose.h"
#include "harness/launch/descendants.h"
#include "harness/launch/shared_files.h"
#include "harness/support/interrupt.h"
#include "harness/support/log_file.h"

namespace gamut {
namespace {

constexpr Seconds kTimeToLeave{2};

// Launchers differ in what they tell of a rank's end, so a shell around each rank writes it down. The loader
// lists what the program loads.
Command watched_command(LaunchRecipe recipe, const WatchRequest& request, const fs::path& folder) {
  if (!recipe.is_remote) recipe.environment.emplace("TMPDIR", folder);
  recipe.rank_environment["SOFTGPU_LOG"] = folder / "log";
  recipe.environment.emplace("SOFTGPU_COUNT", "libmpi");  // the program's own copies are no messages
  recipe.rank_environment["LD_DEBUG"] = "files";
  recipe.rank_environment["LD_DEBUG_OUTPUT"] = folder / "loaded";
  append(recipe.launcher,
         {"sh", "-c", R"(echo start >>"$0"; "$@"; s=$?; echo exit $s >>"$0"; exit $s)", folder / "log"});
  return recipe.command(request.ranks, request.program);
}

void read_log(const fs::path& file, Observation& seen) {
  std::ifstream log(file);
  for (std::string word, text; log >> word && std::getline(log, text);) {
    std::istringstream numbers(text);
    if (word == "start") {
      seen.started = true;
    } else if (word == "exit") {
      numbers >> seen.exits.emplace_back();
    } else if (Traffic traffic; word == "traffic" && numbers >> traffic.ipc_bytes >> traffic.staged_bytes) {
      seen.traffic.ipc_bytes += traffic.ipc_bytes;
      seen.traffic.staged_bytes += traffic.staged_bytes;
    } else {
      seen.notices[word].insert(printable(trimmed(text)));
    }
  }
}

void read_libraries(const fs::path& folder, Observation& seen) {
  const Regex initialized("calling init: (.+)");
  for (const std::string& name : names_in(folder)) {
    if (!name.starts_with("loaded.")) continue;
    std::ifstream list(folder / name);
    for (std::string line; std::getline(list, line);) {
      std::error_code ignored;
      if (const auto library = initialized.capture(line))
        seen.libraries.insert(fs::weakly_canonical(*library, ignored));
    }
  }
}

}  // namespace

Observation observe(const LaunchRecipe& recipe, const WatchRequest& request, const Limits& limits,
                    const fs::path& log, const Knowledge& knowledge) {
  adopt_orphans();
  const TemporaryFolder folder(limits.scratch_folder());
  Observation seen;
  Transcript& transcript = seen.transcript;
  if (!log.empty()) replace_file(log, "");
  LogFile copy(log, recipe.secrets().add_arguments(request.program));
  const SharedFileSweeper sweeper;
  LaunchRecipe named = recipe;
  named.name_job_uniquely();
  Process launcher(watched_command(named, request, folder.path()));
  const auto relay = [&](Stream& from, std::ostream& to) {
    for (const std::string& line : from.read_lines()) {
      if (!request.is_quiet) to << line << std::endl;
      copy.add_line(line);
      // A program's results may well speak of errors, so only what reads like a stack's counts among them.
      const bool is_error =
          (&from == &launcher.err() || is_stack_line(line, knowledge)) && is_error_line(line, knowledge);
      if (transcript.ending == Ending::complete && (is_error || &from == &launcher.err()))
        transcript.add_output(line, is_error);
    }
  };
  const auto listen_until = [&](const auto& done, Seconds limit) {
    for (const auto start = Clock::now(); !done() && Clock::now() - start < limit;) {
      wait_briefly({launcher.out().descriptor(), launcher.err().descriptor()});
      relay(launcher.out(), std::cout);
      relay(launcher.err(), std::cerr);
      copy.flush();
    }
  };
  auto next_look = Clock::now();
  listen_until(
      [&] {
        if (Clock::now() >= next_look) {
          transcript.shared_files.merge(shared_files_of_descendants());
          next_look = Clock::now() + std::chrono::milliseconds(100);
        }
        return launcher.exit() || pending_interrupt() != 0;
      },
      Seconds(request.seconds));
  if (!launcher.exit()) {
    transcript.ending = pending_interrupt() != 0 ? Ending::interrupted : Ending::no_progress;
    named.cancel_job();
    launcher.signal_group(SIGTERM);
    listen_until([&] { return launcher.exit().has_value(); }, kTimeToLeave);
  }
  transcript.launcher_exit = launcher.exit().value_or(Exit{0, SIGKILL});
  end_descendants(Seconds(0));
  listen_until([&] { return !launcher.out().is_open() && !launcher.err().is_open(); }, kTimeToLeave);
  sweeper.sweep(transcript.shared_files);
  read_log(folder.path() / "log", seen);
  read_libraries(folder.path(), seen);
  copy.finish();
  return seen;
}

}  // namespace gamut
