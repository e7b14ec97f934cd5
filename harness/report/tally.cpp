#include "harness/report/tally.h"

#include "harness/judge/excuse.h"
#include "harness/judge/sweeps.h"
#include "harness/launch/transcript.h"

namespace gamut {
namespace {

constexpr std::size_t kMostBreakages = 1000;
constexpr std::size_t kMostSubjects = 1000;
constexpr std::size_t kLongestReason = 160;
constexpr double kMostOperations = 1e9;

bool hands_over_device_memory(const CaseResult& result) {
  const auto is_on_device = [](const std::string& kind) {
    return kind == "device" || kind == "async" || kind == "pool" || kind == "vmm";
  };
  return result.uses_device || std::ranges::any_of(result.memory, is_on_device);
}

std::string memory_words(const CaseResult& result) {
  if (hands_over_device_memory(result)) return "device memory";
  const Strings kinds = result.memory;
  if (kinds.empty()) return "";
  return contains(kinds, "managed") ? "managed memory" : "host memory";
}

std::string short_reason(const std::string& text) {
  const std::string line = first_lines(text, 1);
  return line.size() <= kLongestReason ? line : line.substr(0, line.rfind(' ', kLongestReason)) + " ...";
}

std::string effect_in_detail(const Failure& failure) {
  std::string effect = effect_of(failure.kind);
  if (failure.kind == FailureKind::crash && !failure.function.empty()) effect += " in " + failure.function;
  if (failure.kind == FailureKind::check) effect += ": " + short_reason(failure.text);
  return effect;
}

// Silent wrong data does the most harm, and an error that is only printed the least.
int urgency_of(FailureKind kind) {
  if (kind == FailureKind::wrong_data) return 0;
  return kind == FailureKind::printed_error ? 2 : 1;
}

const Failure& chief_failure(const CaseResult& result) {
  return *std::ranges::min_element(result.failures, {}, [&](const Failure& failure) {
    const bool is_explained =
        !failure.known_defect.empty() || failure.reports_fault || is_only_advice(failure, result);
    return std::pair(is_explained, urgency_of(failure.kind));
  });
}

Breakage breakage_of(const CaseResult& result) {
  if (!is_failure(result.verdict) || result.failures.empty()) {
    const char* lead =
        result.verdict == Verdict::unsupported ? "is required, but unsupported: " : "could not be tested: ";
    return {lead + short_reason(result.detail), "", {result.name}, 0, 3};
  }
  const Failure& failure = chief_failure(result);
  // A case has calls besides the one that it tests.
  if (failure.function.starts_with("MPI_"))
    return {"crashes",
            failure.function.starts_with("MPI_Init") ? "" : memory_words(result),
            {failure.function},
            0,
            urgency_of(failure.kind)};
  std::string subject = failure.call.name;
  if (subject.empty()) subject = result.calls.empty() ? result.name : result.calls.front();
  return {effect_in_detail(failure), memory_words(result), {subject}, 0, urgency_of(failure.kind)};
}

void add_breakage(const CaseResult& result, std::map<std::string, Breakage>& breakages) {
  const Breakage own = breakage_of(result);
  const std::string likeness = line_shape(own.effect) + own.memory;
  if (breakages.size() >= kMostBreakages && !breakages.contains(likeness)) return;
  Breakage& shared = breakages.emplace(likeness, own).first->second;
  ++shared.cases;
  if (shared.subjects.size() < kMostSubjects) shared.subjects.insert(*own.subjects.begin());
}

std::size_t count_in(const CaseResult& result, const std::string& metric) {
  const double count = result.metrics.contains(metric) ? result.metrics.at(metric) : 0;
  return static_cast<std::size_t>(std::clamp(count, 0.0, kMostOperations));
}

// A sweep takes these operations out of a generated program, and no defect is the reason.
std::size_t outside_conditions_in(const CaseResult& result) {
  static const Regex entry(std::string(kOutsideConditions) + R"( \((\d{1,9})\))");
  const std::vector<Strings> found = entry.groups_of_all(result.fact(protocol::kSteeredAround));
  return found.empty()
             ? 0
             : std::min<std::size_t>(std::stoul(found[0][0]), count_in(result, protocol::kSteeredOperations));
}

}  // namespace

void Tally::add(const CaseResult& result) {
  conclusion.add(result);
  soak.add(result);
  if (result.verdict == Verdict::pass) {
    ++passed;
  } else if (!result.expected()) {
    ++unexpected;
    add_breakage(result, breakages);
  } else if (result.excuse == Excuse::softgpu_limit) {
    ++beyond_softgpu;
  } else if (result.excuse == Excuse::not_named || result.verdict == Verdict::blocked) {
    ++not_run;
  } else if (is_failure(result.verdict)) {
    ++excused_failures[result.excuse];
  }
  if (!result.program().empty()) {
    operations += count_in(result, protocol::kOperations);
    steered_operations += count_in(result, protocol::kSteeredOperations) - outside_conditions_in(result);
  }
  if (result.verdict == Verdict::unsupported && why_unsupported.empty())
    why_unsupported = first_lines(result.detail, 1);
  has_fault_fired = has_fault_fired || std::ranges::any_of(result.notes, says_fault_fired);
  if (hands_over_device_memory(result)) {
    if (was_tested(result.verdict)) ++device_cases;
    if (!was_tested(result.verdict) && why_no_device_case.empty())
      why_no_device_case = first_lines(result.detail, 1);
  }
  for (const std::string& id : result.known.ids) defects[id].reason = result.known.reason;
  for (const Failure& failure : result.failures) {
    if (failure.kind == FailureKind::wrong_data && !failure.known_defect.empty())
      defects[failure.known_defect].gave_wrong_data = true;
  }
  if (!result.stale_known_issue.empty()) stale.emplace(result.stale_known_issue, result.name);
}

}  // namespace gamut
