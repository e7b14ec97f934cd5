#include "harness/judge/start_up.h"

#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr std::size_t kMostRanksNamed = 8;
constexpr std::uint64_t kAmpleLockedMemory = 1 << 30;

std::string name_of(const Transcript& transcript, Connection connection) {
  const RankProcess& process = transcript.processes.at(connection);
  const bool only_launcher_knows = !transcript.ranks.contains(connection) && !process.rank.empty();
  return (only_launcher_knows ? "rank " + process.rank : transcript.rank_name(connection)) + " on " +
         process.host;
}

}  // namespace

std::string describe_arrivals(const Transcript& transcript) {
  constexpr std::array kPlaces{"within MPI_Init", "past MPI_Init", "past the first barrier",
                               "within MPI_Finalize", "past MPI_Finalize"};
  std::map<Stage, Strings> by_stage;
  std::string backtraces;
  for (const auto& [connection, process] : transcript.processes) {
    by_stage[process.stage].push_back(name_of(transcript, connection));
    if (!process.backtrace.empty())
      backtraces += fmt::format("\n{}: {}", name_of(transcript, connection), process.backtrace);
  }
  if (by_stage.empty()) return "";
  std::string text =
      fmt::format("\n{} of {} ranks had started", transcript.processes.size(), transcript.ranks_launched);
  for (auto& [stage, names] : by_stage) {
    std::ranges::sort(names);

    text +=
        fmt::format("; {}: {}", kPlaces.at(static_cast<std::size_t>(stage)), some_of(names, kMostRanksNamed));
  }
  return text + backtraces;
}

std::string describe_locked_memory(const Transcript& transcript) {
  for (const auto& [connection, process] : transcript.processes) {
    if (process.locked_memory < std::min(transcript.own_locked_memory, kAmpleLockedMemory)) {
      return fmt::format("\n{} may lock only {} KiB of memory, which is less than the submitting shell",
                         name_of(transcript, connection), process.locked_memory / 1024);
    }
  }
  return "";
}

std::map<std::string, double> phase_times(const Transcript& transcript) {
  const std::map<Stage, Clock::time_point>& reached = transcript.last_to_reach;
  const bool reached_all = reached.size() == static_cast<std::size_t>(Stage::finalized) + 1;
  if (!reached_all || transcript.ending != Ending::complete) return {};
  const auto between = [&](Stage from, Stage to) {
    return Seconds(reached.at(to) - reached.at(from)).count();
  };
  return {{"launch_seconds", Seconds(reached.at(Stage::started) - transcript.launched_at).count()},
          {"init_seconds", between(Stage::started, Stage::ready)},
          {"barrier_seconds", between(Stage::ready, Stage::barrier)},
          {"finalize_seconds", between(Stage::finalizing, Stage::finalized)}};
}

// After MPI_Abort, a launcher may as well return the status of a rank that it has killed.
CaseResult judge_status(const Transcript& transcript) {
  const CaseTrace& trace = transcript.cases.at(0);
  const std::string& status = trace.facts.at(kEndsWith);
  const bool aborts = !transcript.ended_everywhere(trace);
  const std::string deed = (aborts ? "a rank called MPI_Abort with " : "a rank exited with status ") + status;
  const Exit& exit = transcript.launcher_exit;
  CaseResult result = passed_case(trace.name);
  result.facts["launcher"] = exit.describe();
  if (transcript.ending == Ending::interrupted || transcript.ending == Ending::out_of_time) {
    result.block("the run ended first");
  } else if (!trace.lost_event.empty()) {
    result.block(trace.lost_event);
  } else if (!trace.failures.empty()) {
    for (const Failure& failure : trace.failures) result.add(failure);
  } else if (transcript.ending == Ending::no_progress) {
    result.add(
        {.kind = FailureKind::hang,
         .text = fmt::format("{}, and {} s later the job had not ended", deed, transcript.patience.count())});
  } else if (aborts ? exit.ok() : std::to_string(exit.code) != status) {
    result.add({.text = deed + ", but the launcher " + exit.describe()});
  }
  return result;
}

}  // namespace gamut
