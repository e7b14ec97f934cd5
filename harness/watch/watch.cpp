#include "harness/watch/watch.h"

#include <fmt/format.h>

#include <csignal>

#include "harness/judge/diagnose.h"
#include "harness/judge/expectation.h"
#include "harness/judge/full_disk.h"
#include "harness/judge/verdicts.h"
#include "harness/record/journal.h"
#include "harness/report/findings.h"
#include "harness/report/table.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"
#include "harness/support/progress.h"
#include "harness/watch/observe.h"

namespace gamut {
namespace {

constexpr int kKilledBySignal = 128;

using Finding = std::pair<Verdict, std::string>;

Strings notices(const Observation& seen, const std::string& word) {
  return seen.notices.contains(word) ? Strings(seen.notices.at(word).begin(), seen.notices.at(word).end())
                                     : Strings();
}

// Why the run says nothing about this configuration, or "".
std::string wrong_library(const Observation& seen, const Configuration& configuration,
                          const fs::path& softgpu) {
  const Regex mpi(R"(^libmpi(ch)?\.so)");
  const Regex cuda(R"(^lib(cuda|cudart(-\w+)?|nvidia-ml)\.so)");
  for (const fs::path library : seen.libraries) {
    const std::string name = library.filename();
    if (mpi.found_in(name) && !configuration.libmpi.empty() && library != configuration.libmpi)
      return fmt::format("the program loaded {} in place of {}; build it with this stack's compiler wrapper",
                         library.string(), configuration.libmpi);
    if (configuration.device == "soft" && cuda.found_in(name) &&
        library.parent_path() != fs::canonical(softgpu))
      return fmt::format("the program loaded {} beside softgpu, and the two cannot be mixed",
                         library.string());
  }
  for (const std::string& call : notices(seen, "unmodelled")) {
    if (call.starts_with("cuGetExportTable")) return "softgpu does not model " + call;
  }
  return stray_library(seen.libraries, configuration);
}

Finding judge_ending(const Observation& seen, const WatchRequest& request) {
  const Transcript& transcript = seen.transcript;
  const std::string launcher = "the launcher " + transcript.launcher_exit.describe();
  const std::string who = request.is_launched ? "a rank " : "the command ";
  if (transcript.ending == Ending::interrupted) return {Verdict::blocked, "the run was interrupted"};
  if (!seen.started) return {Verdict::blocked, launcher + " before any rank had started"};
  if (const Strings faults = notices(seen, "fault"); !faults.empty()) return {Verdict::crash, faults.front()};
  if (const Strings misuses = notices(seen, "misuse"); !misuses.empty())
    return {Verdict::fail, join(misuses, "\n")};
  if (transcript.ending == Ending::no_progress)
    return {Verdict::hang, fmt::format("it had not ended after {} s (--timeout)", request.seconds)};
  for (const int status : seen.exits) {
    const int signal = status - kKilledBySignal;
    if (signal > 0 && signal < SIGRTMIN) return {Verdict::crash, who + Exit{0, signal}.describe()};
    if (status != 0) return {Verdict::fail, who + Exit{status, 0}.describe()};
  }
  if (!transcript.launcher_exit.ok()) return {Verdict::fail, launcher};
  // As after MPI_Abort with a status of 0.
  if (std::cmp_less(seen.exits.size(), request.ranks))
    return {Verdict::fail, fmt::format("the launcher ended the job when only {} of {} ranks had finished",
                                       seen.exits.size(), request.ranks)};
  const auto error = std::ranges::find_if(transcript.output, &OutputLine::is_error);
  if (error != transcript.output.end()) return {Verdict::noisy, "it printed: " + trimmed(error->text)};
  return {Verdict::pass, ""};
}

CaseResult judge(const Observation& seen, const WatchRequest& request, const Configuration& configuration,
                 const fs::path& softgpu) {
  CaseResult result;
  std::tie(result.verdict, result.detail) = judge_ending(seen, request);
  result.traffic = seen.traffic;
  result.notes = notices(seen, "note");
  result.unmodelled = notices(seen, "unmodelled");
  if (configuration.device == "soft")
    append(result.unmodelled, missing_cuda_functions(seen.transcript.output_from(Transcript::kStart)));
  // The program's own status or abort may stand for wrong data, so a fault excuses only a printed error.
  result.did_harm = result.verdict != Verdict::noisy;
  if (result.verdict != Verdict::pass)
    result.output = excerpt(seen.transcript.output_from(Transcript::kStart));
  if (seen.notices.contains("kernel")) block_on_kernels(result, seen.notices.at("kernel"));
  excuse_softgpu_gaps(result);
  if (const std::string problem = wrong_library(seen, configuration, softgpu); !problem.empty())
    std::tie(result.verdict, result.detail) = Finding{Verdict::blocked, problem};
  return result;
}

// A stack's own programs, such as its python, come before those on PATH.
WatchRequest with_program_found(WatchRequest request, const LaunchRecipe& recipe) {
  std::string& name = request.program.front();
  const fs::path beside = request.is_launched ? fs::path(recipe.launcher.front()).parent_path() : "/usr/bin";
  const std::string path = variable("PATH", recipe.environment);
  const auto found =
      find_program(name, {{"PATH", beside == "/usr/bin" ? path : beside.string() + ":" + path}});
  if (!found) {
    const char* hint = !fs::exists(name)                     ? ""
                       : name.find('/') == std::string::npos ? "; a file in this folder needs './'"
                                                             : "; that file is not executable";
    throw InputError("watch: there is no program '" + printable(name) + "'" + hint);
  }
  name = fs::absolute(*found).lexically_normal();
  // `env` would take the first for a variable, and mpirun the second for the start of another program.
  if (name.find('=') != std::string::npos || contains(request.program, ":")) {
    for (std::string& word : request.program) word = shell_quoted(word);
    request.program = {"sh", "-c", "exec " + join(request.program, " ")};
  }
  return request;
}

std::string describe_path(const CaseResult& result, const std::string& device) {
  if (device != "soft") return "the path is seen only on soft";
  if (result.traffic.path().empty())
    return result.verdict == Verdict::pass ? "the MPI copied no device memory" : "no path was seen";
  return fmt::format("path {}: {} bytes went by IPC, and {} were copied between device and host",
                     result.traffic.path(), result.traffic.ipc_bytes, result.traffic.staged_bytes);
}

}  // namespace

Results watch(const Plan& plan, const WatchRequest& request, const fs::path& out, const Knowledge& knowledge,
              const Installation& installation) {
  Results results{{}, {}, plan.absent_stacks, plan.seed};
  for (Configuration configuration : plan.configurations) {
    if (!request.is_launched) configuration.launch.launcher.clear();
    Job job;
    job.suite = "watch";
    job.folder = "watch/" + std::to_string(results.configurations.size() + 1);
    CaseResult result;
    if (!configuration.blocked.empty() || pending_interrupt() != 0) {
      result.detail = configuration.blocked.empty() ? "the run was interrupted" : configuration.blocked;
      result.output = configuration.blocked_output;
      result.ways_round = configuration.ways_round;
      result.reproduce = configuration.set_up_command;
    } else {
      announce("watching under " + configuration.id);
      if (!out.empty()) fs::create_directories(out / job.folder);
      const WatchRequest found = with_program_found(request, configuration.launch);
      const auto start = Clock::now();
      const fs::path log = out.empty() ? fs::path() : out / job.folder / kLogName;
      result = judge(observe(configuration.launch, found, plan.limits, log,
                             knowledge.with_harmless(plan.limits.harmless)),
                     found, configuration, installation.softgpu);
      result.seconds = Seconds(Clock::now() - start).count();
      result.reproduce = configuration.launch.command(request.ranks, found.program).shell_line();
    }
    if (result.reproduce.empty())
      result.reproduce = configuration.launch.command(request.ranks, request.program).shell_line();
    result.name = "watch/" + printable(fs::path(request.program.front()).filename().string());
    if (result.verdict != Verdict::pass)
      result.diagnoses = diagnose(result, configuration.transport, knowledge);
    blame_full_disk(result, plan.limits, knowledge);
    apply_expectations(result, configuration, plan.strict);
    results.configurations.push_back({configuration, {{job, true, {result}}}});
  }
  return results;
}

std::string watch_report(const Results& results, const Knowledge& knowledge) {
  std::string text = device_heading(results);
  std::string details;
  for (const ConfigurationResults& each : results.configurations) {
    const CaseResult& result = each.suites.front().cases.front();
    text += fmt::format("{}: {} ({})\n", each.configuration.id, name(result.verdict),
                        describe_path(result, each.configuration.device));
    for (const std::string& notice : each.configuration.notices) text += "  notice: " + notice + "\n";
    for (const std::string& note : result.notes) text += "  note: " + note + "\n";
    if (const std::string found = findings(each, knowledge); !found.empty()) details += "\n" + found;
  }
  const char* meaning = results.anything_passed()
                            ? ": `pass` means only that every rank exited with status 0 and no error was seen"
                            : "";
  return text + details + "\nGamut checked no data" + meaning + ".\n";
}

}  // namespace gamut
