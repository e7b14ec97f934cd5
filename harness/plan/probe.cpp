#include "harness/plan/probe.h"

#include <fmt/format.h>

#include <csignal>

#include "harness/judge/verdicts.h"
#include "harness/launch/launch.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

constexpr int kProbeRanks = 2;
constexpr int kStatusOfSignals = 128;  // a launcher adds the number of the signal that killed a rank
// An MPI without CUDA support may wait for ever on a device buffer, and no verdict rests on this wait.
constexpr Seconds kLongestStall{3};

void take_facts(const Transcript& transcript, Configuration& configuration) {
  for (const auto& [connection, rank] : transcript.ranks) {
    if (rank.rank >= kProbeRanks) continue;
    configuration.ranks.resize(kProbeRanks);
    configuration.ranks.at(rank.rank) = {rank.host, rank.device == "none" ? "" : rank.gpu};
    if (rank.rank == 0) {
      configuration.file_system = rank.file_system;
      configuration.loaded_files.assign(rank.libraries.begin(), rank.libraries.end());
    }
    configuration.versions.insert(rank.versions.begin(), rank.versions.end());
    if (const auto version = Regex(R"((\d+\.\d+[\w.]*))").capture(rank.library_version)) {
      configuration.versions.emplace("mpi", *version);
    }
    if (rank.claims_cuda) configuration.claims["query_cuda_support"] = *rank.claims_cuda;
  }
  if (configuration.libmpi.empty() && !transcript.libmpis.empty())
    configuration.libmpi = *transcript.libmpis.begin();
}

// What went wrong, without the chatter that was asked for to confirm the transport.
Strings quiet_output(const LaunchRecipe& recipe, const fs::path& probe_binary, const Limits& limits) {
  return excerpt(
      launch({recipe, probe_binary, kProbeRanks, {"probe/host"}, limits}).output_from(Transcript::kStart));
}

// An MPI that declines a transport ends its ranks too, so only the signal tells a crash from a refusal.
bool fell_over(const Transcript& transcript, const CaseResult& failure) {
  const Regex crash(R"(Segmentation fault|Bus error|SIGSEGV|SIGBUS|[Ss]ignal:? (7|11)\b)");
  const auto is_crash_signal = [](int signal) { return signal == SIGSEGV || signal == SIGBUS; };
  const Exit& exit = transcript.launcher_exit;
  return failure.verdict == Verdict::hang || is_crash_signal(exit.signal) ||
         is_crash_signal(exit.code - kStatusOfSignals) ||
         crash.found_in(join(transcript.output_from(Transcript::kStart), "\n"));
}

}  // namespace

GpusSeen count_gpus(LaunchRecipe recipe, const fs::path& binary, const Limits& limits) {
  recipe.environment["GAMUT_ONLY_DEVICE"] = "1";  // so that an MPI_Init which hangs costs no time here
  const Transcript transcript = launch({recipe, binary, 1, {}, limits});
  throw_if_interrupted();
  if (transcript.device == "cuda") return {transcript.gpus, ""};
  if (transcript.device == "soft") return {0, "its CUDA driver is softgpu"};
  if (!transcript.device.empty()) return {0, transcript.why_no_gpu};
  return {0, "it did not start: " +
                 first_lines(join(excerpt(transcript.output_from(Transcript::kStart)), "\n"), 3)};
}

Start probe(Configuration& configuration, const Transport& transport, const fs::path& probe_binary,
            const Limits& limits) {
  LaunchRecipe talkative = configuration.launch;
  talkative.environment = merged(talkative.environment, transport.confirm_environment);
  LaunchRequest request{talkative, probe_binary, kProbeRanks, {"probe/host", "probe/device"}, limits};
  request.longest_stall = kLongestStall;
  const Transcript transcript = launch(request);
  throw_if_interrupted();
  configuration.scratch = limits.scratch_folder();
  take_facts(transcript, configuration);

  if (const auto failure = judge_start(transcript, configuration)) {
    configuration.blocked = failure->detail;
    const bool is_wrong_size = std::ranges::any_of(
        transcript.ranks, [](const auto& rank) { return rank.second.world_size != kProbeRanks; });
    configuration.start_verdict = is_wrong_size ? Verdict::fail : failure->verdict;
    if (failure->verdict == Verdict::hang || transport.confirm_environment.empty())
      configuration.blocked_output = failure->output;
    else if (!failure->output.empty())
      configuration.blocked_output = quiet_output(configuration.launch, probe_binary, limits);
    return fell_over(transcript, *failure) ? Start::fell_over : Start::refused;
  }
  const std::string said = join(transcript.output_from(Transcript::kStart), "\n");
  if (!std::ranges::all_of(transport.confirmed_by, [&](const Regex& sign) { return sign.found_in(said); })) {
    configuration.blocked =
        fmt::format("the MPI started, but did not confirm that it uses {}; does 'env' choose another path?",
                    transport.name);
    return Start::refused;
  }
  if (transcript.cases.size() == 2) {
    const Verdict verdict = judge_case(transcript, 1).verdict;
    if (was_tested(verdict)) configuration.device_transfer = verdict == Verdict::pass ? "works" : "fails";
    if (verdict == Verdict::hang) configuration.device_transfer = "hangs";
  }
  return Start::started;
}

}  // namespace gamut
