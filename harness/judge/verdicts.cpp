#include "harness/judge/verdicts.h"

#include <fmt/format.h>

#include "harness/judge/start_up.h"

namespace gamut {
namespace {

constexpr std::size_t kExcerptLines = 30;

CaseResult result_of(Verdict verdict, std::string detail) {
  CaseResult result;
  result.verdict = verdict;
  result.detail = std::move(detail);
  return result;
}

// For a launch that did not complete, or whose launcher failed even so.
CaseResult judge_ending(const Transcript& transcript, std::string_view when) {
  const std::string launcher = "the launcher " + transcript.launcher_exit.describe();
  switch (transcript.ending) {
    case Ending::rank_died:
      return result_of(Verdict::crash, fmt::format("{} died {}; {}",
                                                   transcript.rank_name(transcript.first_to_die.value_or(0)),
                                                   when, launcher));
    case Ending::no_progress:
      return result_of(Verdict::hang,
                       fmt::format("no progress for {} s {}", transcript.patience.count(), when));
    case Ending::out_of_time:
      return result_of(Verdict::blocked, fmt::format("the suite ran out of time (suite_timeout) {}", when));
    case Ending::interrupted:
      return result_of(Verdict::blocked, fmt::format("the run was interrupted {}", when));
    case Ending::launcher_left:
    case Ending::complete:
      break;
  }
  return result_of(Verdict::crash, fmt::format("{} {}", launcher, when));
}

CaseResult judge_launch(const Transcript& transcript, std::string_view when, int phase) {
  CaseResult result = judge_ending(transcript, when);
  if (result.verdict == Verdict::hang) result.detail += describe_arrivals(transcript);
  if (phase == Transcript::kStart) result.detail += describe_locked_memory(transcript);
  result.output = excerpt(transcript.output_from(phase));
  result.notes.assign(transcript.strikes.begin(), transcript.strikes.end());
  result.unmodelled.assign(transcript.unmodelled.begin(), transcript.unmodelled.end());
  excuse_softgpu_gaps(result);
  return result;
}

std::string library_name(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find(".so"));
}

std::string wrong_rank(const RankFacts& rank, int launched, const Configuration& configuration) {
  if (rank.world_size == 1 && launched > 1)
    return fmt::format("{} ranks were launched, but each rank is alone in a world of 1", launched);
  if (rank.world_size != launched)
    return fmt::format("{} ranks were launched, but the world has {}", launched, rank.world_size);
  if (rank.device != configuration.device) {
    return fmt::format("the device is to be '{}', but rank {} has {}", configuration.device, rank.rank,
                       rank.device == "none" ? "no GPU: " + rank.gpu : "'" + rank.device + "'");
  }
  for (const std::string& library : configuration.must_load) {
    if (std::ranges::count(rank.libraries, library, library_name) == 0)
      return fmt::format("rank {} did not load {}, which 'must_load' names", rank.rank, library);
  }
  if (!rank.foreign_cuda.empty())
    return fmt::format("rank {} loaded {} beside softgpu, and the two cannot be mixed", rank.rank,
                       rank.foreign_cuda);
  return stray_library(rank.libraries, configuration);
}

// Unless they are to cross nodes, the ranks share one, and are spread over as many GPUs as they were given.
std::string wrong_placement(const Transcript& transcript, const Configuration& configuration) {
  std::set<std::string> hosts;
  std::set<std::string> places;
  for (const auto& [connection, rank] : transcript.ranks) {
    hosts.insert(rank.host);
    places.insert(rank.device == "none" ? rank.host : rank.host + " " + rank.gpu);
  }
  const std::size_t wanted =
      std::min(transcript.ranks.size(), std::max<std::size_t>(configuration.gpus_used, 1));
  const bool is_met = configuration.placement == kCrossNode
                          ? hosts.size() > 1 || transcript.ranks.size() == 1
                          : hosts.size() == 1 && (wanted > 1 ? places.size() >= wanted : places.size() == 1);
  if (is_met || !transcript.all_ready() || transcript.jobs > 1) return "";
  if (configuration.placement == kCrossNode)
    return "the placement is to be cross-node, but all ranks are on " + *hosts.begin() +
           "; give the launcher more hosts, as in an allocation";
  return fmt::format("the placement is to be {}, but the ranks are on {}", configuration.placement,
                     join({places.begin(), places.end()}, " and "));
}

// A graver verdict stands, and gains the state of the file.
void judge_output(const OutputFile& file, CaseResult& result) {
  if (!file.kept.empty()) result.facts["file"] = file.kept;
  if (file.state == OutputFile::corrupt && result.verdict != Verdict::blocked) {
    result.detail =
        trimmed(fmt::format("{}\nthe output file {} is corrupt: {}", result.detail, file.name, file.detail));
    if (result.verdict != Verdict::pass) return;
    result.verdict = Verdict::fail;
    result.did_harm = true;
  } else if (file.state == OutputFile::unverified && result.verdict == Verdict::pass) {
    result.verdict = Verdict::blocked;
    result.detail = fmt::format("the output file {} was not verified: {}", file.name,
                                file.detail.empty() ? "the run ended first" : file.detail);
  }
}

}  // namespace

std::string stray_library(const std::set<std::string>& files, const Configuration& configuration) {
  const fs::path prefix = configuration.libraries_from;
  for (const std::string& file : prefix.empty() ? std::set<std::string>() : files) {
    if (!is_within(file, prefix) && !files_matching(prefix, "lib*/" + library_name(file) + ".so*").empty())
      return fmt::format("a rank loaded {} in place of the one in {}", file, prefix.string());
  }
  return "";
}

std::optional<CaseResult> judge_start(const Transcript& transcript, const Configuration& configuration) {
  for (const std::string& libmpi : transcript.libmpis) {
    if (configuration.libmpi.empty() || libmpi == configuration.libmpi) continue;
    return result_of(Verdict::blocked,
                     fmt::format("a rank loaded {} in place of {}; look at LD_LIBRARY_PATH and LD_PRELOAD",
                                 libmpi, configuration.libmpi));
  }
  for (const auto& [connection, rank] : transcript.ranks) {
    const std::string problem = wrong_rank(rank, transcript.ranks_launched / transcript.jobs, configuration);
    if (!problem.empty()) return result_of(Verdict::blocked, problem);
  }
  if (const std::string problem = wrong_placement(transcript, configuration); !problem.empty())
    return result_of(Verdict::blocked, problem);
  if (transcript.all_ready() && transcript.phase() != Transcript::kStart) return std::nullopt;
  if (!transcript.device.empty())
    return judge_launch(
        transcript, transcript.all_ready() ? "in the first barrier, before the first case" : "in MPI_Init",
        Transcript::kStart);
  CaseResult result = judge_launch(transcript, "before any rank had started", Transcript::kStart);
  if (result.verdict == Verdict::crash) result.verdict = Verdict::blocked;
  return result;
}

std::optional<std::size_t> broken_case(const Transcript& transcript) {
  if (transcript.cases.empty() || transcript.ending == Ending::complete) return std::nullopt;
  if (transcript.finalizing && transcript.ended_everywhere(transcript.cases.back())) return std::nullopt;
  return transcript.cases.size() - 1;
}

CaseResult judge_case(const Transcript& transcript, std::size_t index) {
  const CaseTrace& trace = transcript.cases.at(index);
  CaseResult result = result_of(Verdict::pass, "");
  if (broken_case(transcript) == index) {
    result = judge_ending(transcript, "in this case");
    if (result.verdict == Verdict::hang && transcript.has_stacks())
      result.detail += describe_arrivals(transcript);
    if (!trace.faults.empty()) result.detail = trace.faults.front();
  } else if (!transcript.ended_everywhere(trace)) {
    result = result_of(Verdict::blocked, "not every rank reported the end of this case");
  } else if (!trace.skip_reason.empty()) {
    result = result_of(trace.skip_is_blocked ? Verdict::blocked : Verdict::unsupported, trace.skip_reason);
  }
  if (!trace.failures.empty()) {
    // A rank that gave up leaves its peers waiting and then aborts, so that crash or hang is only a
    // consequence.
    const bool crashed_too = result.verdict == Verdict::crash && !trace.gave_up;
    result = result_of(crashed_too ? Verdict::crash : Verdict::fail,
                       (crashed_too ? result.detail + "\n" : "") + join(trace.failures, "\n"));
  }
  result.name = trace.name;
  result.seconds = trace.duration.count();
  result.traffic = {trace.ipc_bytes, trace.staged_bytes};
  result.metrics = trace.metrics;
  result.metrics.merge(phase_times(transcript));
  result.facts = trace.facts;
  result.did_harm = trace.did_harm;
  if (trace.output) judge_output(*trace.output, result);
  result.notes.assign(trace.notes.begin(), trace.notes.end());
  result.unmodelled.assign(trace.unmodelled.begin(), trace.unmodelled.end());
  const int phase = static_cast<int>(index);
  if (is_failure(result.verdict)) result.output = excerpt(transcript.output_from(phase, phase));
  block_on_kernels(result, trace.refused_kernels);
  excuse_softgpu_gaps(result);
  return result;
}

std::optional<CaseResult> judge_finish(const Transcript& transcript) {
  if (!transcript.stray_failures.empty() && transcript.ending == Ending::complete) {
    CaseResult misused = result_of(Verdict::fail, join(transcript.stray_failures, "\n"));
    misused.did_harm = true;
    return misused;
  }
  if (broken_case(transcript) || (transcript.ending == Ending::complete && transcript.launcher_exit.ok()))
    return std::nullopt;
  const bool finalized = std::cmp_greater_equal(transcript.finalized.size(), transcript.ranks_launched);
  return judge_launch(transcript, finalized ? "after MPI_Finalize" : "in MPI_Finalize", Transcript::kFinish);
}

void excuse_softgpu_gaps(CaseResult& result) {
  if (!is_failure(result.verdict) || result.unmodelled.empty()) return;
  result.detail = fmt::format("softgpu does not model {}, so this {} may not be the stack's fault: {}",
                              join(result.unmodelled, ", "), name(result.verdict), result.detail);
  result.verdict = Verdict::blocked;
}

void block_on_kernels(CaseResult& result, const std::set<std::string>& refused) {
  if (refused.empty()) return;
  result.verdict = Verdict::blocked;
  result.detail = "softgpu cannot execute the kernel " + *refused.begin() +
                  (refused.size() > 1 ? fmt::format(" and {} more", refused.size() - 1) : "");
}

Strings excerpt(const Strings& lines) {
  Strings kept;
  std::set<std::string> shapes;
  for (const std::string& line : lines) {
    const bool says_something = line.find_first_not_of(" \t-=*") != std::string::npos;
    if (says_something && kept.size() < kExcerptLines && shapes.insert(line_shape(line)).second)
      kept.push_back(line);
  }
  return kept;
}

}  // namespace gamut
