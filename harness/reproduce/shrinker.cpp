#include "harness/reproduce/shrinker.h"

#include "harness/judge/diagnose.h"
#include "harness/judge/printed_errors.h"
#include "harness/judge/verdicts.h"
#include "harness/launch/suite_launch.h"
#include "harness/reproduce/likeness.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

// A program reports progress after each call. The C program has to confirm a hang with more patience.
constexpr Seconds kStallOfHang{1.5};
// Each candidate that fails in another way costs a launch, so a step gives up after so many.
constexpr int kMostOtherFailures = 8;

}  // namespace

Shrinker::Shrinker(const FailedCase& failed, ProgramTool& tool, fs::path suite, const DataFiles& data,
                   Clock::time_point deadline)
    : failed_(failed),
      tool_(tool),
      suite_(std::move(suite)),
      data_(data),
      deadline_(deadline),
      folder_(failed.limits.scratch_folder()) {}

std::vector<FailingProgram> Shrinker::shrink() {
  tool_.start_steering();
  find_start();
  // The failure may need an operation that also has the trigger of another defect.
  if (found_.empty() && tool_.steers()) {
    tool_.stop_steering();
    find_start();
  }
  for (bool has_shrunk = !found_.empty(); std::exchange(has_shrunk, false);) {
    for (const char* step : {"operations", "features", "ranks", "count", "types"}) {
      while (take_step(step)) has_shrunk = true;
    }
  }
  return found_;
}

void Shrinker::find_start() {
  if (const auto start = first_failing(tool_.starting_points())) found_.push_back(*start);
}

bool Shrinker::take_step(const std::string& step) {
  if (!has_time()) return false;
  const std::optional<FailingProgram> simpler = first_failing(tool_.simpler(found_.back().program, step));
  if (simpler) found_.push_back(*simpler);
  return simpler.has_value();
}

std::optional<FailingProgram> Shrinker::first_failing(Batch programs) {
  other_failures_ = 0;
  while (!programs.empty()) {
    const auto has_other_size = [&](const TestProgram& each) { return each.ranks != programs.front().ranks; };
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if(programs, has_other_size) - programs.begin());
    if (auto failing = first_failing_of_one_size(programs.first(count))) return failing;
    programs = programs.subspan(count);
  }
  return std::nullopt;
}

std::optional<FailingProgram> Shrinker::first_failing_of_one_size(Batch programs) {
  while (!programs.empty() && has_time() && other_failures_ < kMostOtherFailures) {
    const auto [judged, symptom] = launch_until_failure(programs);
    const Batch ran = programs.first(judged);
    programs = programs.subspan(judged);
    if (!symptom) {
      if (!programs.empty()) ++other_failures_;
      continue;
    }
    // A crash or a message may come long after the program that caused it.
    const bool may_be_late =
        symptom->kind == FailureKind::crash || symptom->kind == FailureKind::printed_error;
    if (judged == 1 || !may_be_late) return FailingProgram{ran.back(), *symptom};
    const Batch earlier = ran.first(judged - 1);
    for (const Batch suspects :
         {ran.last(1), earlier.first(earlier.size() / 2), earlier.subspan(earlier.size() / 2)}) {
      if (auto failing = first_failing_of_one_size(suspects)) return failing;
    }
  }
  return std::nullopt;
}

Shrinker::Launched Shrinker::launch_until_failure(Batch programs) {
  LaunchRequest request{
      failed_.configuration.launch.recipe, suite_, programs.front().ranks, {}, failed_.limits};
  std::string lines;
  for (const TestProgram& program : programs) {
    lines += program.text + "\n";
    request.cases.push_back(protocol::kGivenProgramCase + std::to_string(request.cases.size() + 1));
  }
  replace_file(folder_.path() / "programs", lines);
  request.recipe.environment[protocol::kGivenPrograms] = folder_.path() / "programs";
  request.longest_stall = kStallOfHang;
  LaunchHooks hooks;
  hooks.is_error = [&](const std::string& line) { return is_error_line(line, data_); };
  hooks.stops_at_error = false;
  const Transcript transcript = launch(request, hooks);
  throw_if_interrupted();
  if (const auto failure = judge_start(transcript, failed_.configuration))
    throw SetupError("the stack does not start as it did in the run: " + first_lines(failure->detail, 2));

  const std::vector<PrintedError> printed = printed_errors(transcript.output, data_);
  for (std::size_t index = 0; index < transcript.cases.size(); ++index) {
    const CaseResult result = judge_case(transcript, index);
    Failures failures = result.verdict == Verdict::blocked ? Failures() : result.failures;
    const bool is_last = index + 1 == transcript.cases.size() || result.verdict != Verdict::pass;
    if (const auto ending = judge_finish(transcript); ending && is_last) append(failures, ending->failures);
    for (const PrintedError& error : printed) {
      if (is_last || std::cmp_less_equal(error.phase, index)) failures.push_back(error.failure);
    }
    const std::optional<Failure> symptom = symptom_among(failures);
    if (symptom || is_last) return {index + 1, symptom};
  }
  return {programs.size()};
}

// A written case and a generated program may bring out different symptoms of one known defect.
std::optional<Failure> Shrinker::symptom_among(const Failures& failures) const {
  const Failure& sought = found_.empty() ? failed_.failure() : found_.back().failure;
  const KnownDefect* defect = found_.empty() && tool_.steers() ? failed_.known_defect() : nullptr;
  const auto symptom = std::ranges::find_if(failures, [&](const Failure& failure) {
    return has_same_symptom(sought, failure) ||
           (defect != nullptr && failure.kind != sought.kind && defect->has(failure.kind));
  });
  return symptom != failures.end() ? std::optional(*symptom) : std::nullopt;
}

}  // namespace gamut
