#include "harness/watch/watch.h"

#include <fmt/format.h>

#include <csignal>

#include "harness/judge/diagnose.h"
#include "harness/judge/excuse.h"
#include "harness/judge/full_disk.h"
#include "harness/judge/identify.h"
#include "harness/judge/printed_errors.h"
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

// The program's own status or abort may stand for wrong data, so it is a failed check and no mere error.
std::optional<Failure> failure_of_ending(const Observation& seen, const WatchRequest& request) {
  const Transcript& transcript = seen.transcript;
  const auto failure = [](FailureKind kind, const std::string& text) {
    return Failure{.kind = kind, .text = text};
  };
  const std::string who = request.is_launched ? "a rank " : "the command ";
  if (const Strings faults = notices(seen, "fault"); !faults.empty())
    return failure(FailureKind::crash, faults.front());
  if (transcript.ending == Ending::no_progress)
    return failure(FailureKind::hang,
                   fmt::format("it had not ended after {} s (--timeout)", request.seconds));
  for (const int status : seen.exits) {
    const int signal = status - kKilledBySignal;
    if (signal > 0 && signal < SIGRTMIN) return failure(FailureKind::crash, who + Exit{0, signal}.describe());
    if (status != 0) return failure(FailureKind::check, who + Exit{status, 0}.describe());
  }
  if (!transcript.launcher_exit.ok())
    return failure(FailureKind::check, "the launcher " + transcript.launcher_exit.describe());
  // As after MPI_Abort with a status of 0.
  if (std::cmp_less(seen.exits.size(), request.ranks)) {
    return failure(FailureKind::check,
                   fmt::format("the launcher ended the job when only {} of {} ranks had finished",
                               seen.exits.size(), request.ranks));
  }
  return std::nullopt;
}

CaseResult judge_ending(const Observation& seen, const WatchRequest& request, const Knowledge& knowledge) {
  const Transcript& transcript = seen.transcript;
  if (transcript.ending == Ending::interrupted) return blocked_case("the run was interrupted");
  if (!seen.started)
    return blocked_case("the launcher " + transcript.launcher_exit.describe() +
                        " before any rank had started");
  CaseResult result = passed_case();
  for (const std::string& misuse : notices(seen, "misuse"))
    result.add({.kind = FailureKind::misuse, .text = misuse});
  if (const std::optional<Failure> failure = failure_of_ending(seen, request)) {
    result.add(*failure);
    return result;
  }
  CaseResult printed = passed_case();
  for (const PrintedError& error : printed_errors(transcript.output, knowledge)) {
    // It may as well have been the program that printed it.
    printed.failures.push_back(error.failure);
    printed.failures.back().text = replaced(error.failure.text, "the stack printed: ", "it printed: ");
  }
  add_failures_of(printed, result);
  return result;
}

CaseResult judge(const Observation& seen, const WatchRequest& request, const Configuration& configuration,
                 const Knowledge& knowledge, const fs::path& softgpu) {
  CaseResult result = judge_ending(seen, request, knowledge);
  result.traffic = seen.traffic;
  result.notes = notices(seen, "note");
  result.unmodelled = notices(seen, "unmodelled");
  if (configuration.device == "soft")
    append(result.unmodelled, missing_cuda_functions(seen.transcript.output_from(Transcript::kStart)));
  if (result.verdict != Verdict::pass)
    result.output = excerpt(seen.transcript.output_from(Transcript::kStart));
  if (seen.notices.contains("kernel")) block_on_kernels(result, seen.notices.at("kernel"));
  block_on_softgpu_gaps(result);
  if (const std::string problem = wrong_library(seen, configuration, softgpu); !problem.empty())
    result.block(problem);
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
  const Knowledge for_matrix = knowledge.with_harmless(plan.limits.harmless);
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
      result = judge(observe(configuration.launch, found, plan.limits, log, for_matrix), found, configuration,
                     for_matrix, installation.softgpu);
      result.seconds = Seconds(Clock::now() - start).count();
      result.reproduce = configuration.launch.command(request.ranks, found.program).shell_line();
    }
    if (result.reproduce.empty())
      result.reproduce = configuration.launch.command(request.ranks, request.program).shell_line();
    result.name = "watch/" + printable(fs::path(request.program.front()).filename().string());
    identify(result, configuration, for_matrix);
    blame_full_disk(result, plan.limits, for_matrix);
    // The program may have aborted because its data was wrong, so a fault excuses only a printed error.
    for (Failure& failure : result.failures)
      failure.reports_fault &= failure.kind == FailureKind::printed_error;
    excuse(result, configuration, {plan.strict});
    results.configurations.push_back({configuration, {{job, true, {result}}}});
  }
  return results;
}

std::string watch_report(const Results& results, const Knowledge& knowledge) {
  std::string text = device_heading(results);
  for (const ConfigurationResults& each : results.configurations) {
    const CaseResult& result = each.suites.front().cases.front();
    text += fmt::format("{}: {} ({})\n", each.configuration.id, name(result.verdict),
                        describe_path(result, each.configuration.device));
    for (const std::string& notice : each.configuration.notices) text += "  notice: " + notice + "\n";
    for (const std::string& note : result.notes) text += "  note: " + note + "\n";
  }
  const char* meaning = results.conclusion().has_pass
                            ? ": `pass` means only that every rank exited with status 0 and no error was seen"
                            : "";
  return text + "\n" + findings(results.configurations, knowledge, Shown::all) + "Gamut checked no data" +
         meaning + ".\n";
}

}  // namespace gamut
