#include "harness/model/result.h"

namespace gamut {
namespace {

constexpr std::ptrdiff_t kFailuresShownOfKind = 16;

int severity(Verdict verdict) {
  constexpr std::array kMildestFirst{Verdict::noisy, Verdict::hang, Verdict::fail, Verdict::crash};
  const auto* found = std::ranges::find(kMildestFirst, verdict);
  return found == kMildestFirst.end() ? -1 : static_cast<int>(found - kMildestFirst.begin());
}

// This stops early, since thousands of ranks may each report failures.
bool has_few_of(FailureKind kind, const Failures& failures) {
  std::ptrdiff_t found = 0;
  return std::ranges::none_of(
      failures, [&](const Failure& each) { return each.kind == kind && ++found == kFailuresShownOfKind; });
}

bool has_trigger(const Failure& failure) {
  return failure.text.find(protocol::kTriggerMark) != std::string::npos;
}

}  // namespace

void KnownDefectsSeen::add(const KnownDefect& defect) {
  intermittent = (ids.empty() || intermittent) && defect.intermittent;
  inherited = inherited || defect.is_inherited;
  if (ids.empty()) reason = defect.reason;
  append_new(ids, {defect.id});
}

void CaseResult::add(Failure failure) {
  const Verdict called_for = verdict_of(failure.kind);
  if (verdict == Verdict::unsupported) detail.clear();
  if (verdict != Verdict::blocked && severity(called_for) > severity(verdict)) verdict = called_for;
  if (has_few_of(failure.kind, failures)) {
    // The rest of a printed message is in `output`.
    const std::string text =
        failure.kind == FailureKind::printed_error ? first_lines(failure.text, 2) : describe(failure);
    detail += (detail.empty() ? "" : "\n") + text;
  }
  failures.push_back(std::move(failure));
}

void CaseResult::block(const std::string& reason) {
  verdict = Verdict::blocked;
  detail = detail.empty() ? reason : reason + "\n" + detail;
}

CaseResult passed_case(const std::string& name) {
  CaseResult result;
  result.name = name;
  result.verdict = Verdict::pass;
  return result;
}

CaseResult blocked_case(const std::string& reason) {
  CaseResult result;
  result.block(reason);
  return result;
}

CaseResult unsupported_case(const std::string& reason) {
  CaseResult result;
  result.verdict = Verdict::unsupported;
  result.detail = reason;
  return result;
}

void add_failures_of(const CaseResult& other, CaseResult& result) {
  const std::size_t before = result.failures.size();
  for (const Failure& failure : other.failures) {
    // A failure with a trigger may be excused, and so cannot stand for one without.
    const auto is_alike = [&](const Failure& known) {
      return are_alike(known, failure) && has_trigger(known) == has_trigger(failure);
    };
    if (std::ranges::none_of(result.failures, is_alike)) result.add(failure);
  }
  if (other.verdict == Verdict::blocked && result.verdict != Verdict::blocked)
    result.block(first_lines(other.detail, 1));
  if (result.failures.size() == before) return;
  append_new(result.output, other.output);
  append_new(result.notes, other.notes);
}

CaseResult with_later_failures(const CaseResult& earlier, const CaseResult& later) {
  CaseResult both = earlier;
  add_failures_of(later, both);
  if (both.verdict != earlier.verdict) both.reproduce = later.reproduce;
  return both;
}

std::string standing(const CaseResult& result) {
  switch (result.excuse) {
    case Excuse::none:
      break;
    case Excuse::unsupported:
      return "not claimed by the stack";
    case Excuse::not_named:
      return "not asked for";
    case Excuse::left_out:
      return "left out by ctest";
    case Excuse::softgpu_limit:
      return "a limit of softgpu";
    case Excuse::known_defect:
      return result.known.inherited ? "known defect, inherited from an earlier release" : "known defect";
    case Excuse::advice:
      return "advice: the standard does not promise this";
    case Excuse::fault_reported:
      return "the fault was reported, as it may be";
    case Excuse::baseline:
      return "as in the baseline";
  }
  if (result.verdict == Verdict::pass) return "";
  return result.required ? "UNEXPECTED: required to pass" : "UNEXPECTED";
}

}  // namespace gamut
