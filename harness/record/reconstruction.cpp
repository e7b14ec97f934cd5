#include "harness/record/reconstruction.h"

namespace gamut {
namespace {

FailureKind kind_by_text(const std::string& text) {
  static const Regex wrong_data(R"(\d bytes (wrong|never written|written|changed)|are wrong|is corrupt)");
  if (wrong_data.found_in(text)) return FailureKind::wrong_data;
  if (text.find("the status says") != std::string::npos) return FailureKind::wrong_status;
  if (text.find("returned an error") != std::string::npos) return FailureKind::error;
  return text.starts_with("softgpu: ") ? FailureKind::misuse : FailureKind::check;
}

// The first line of the detail tells of the verdict. Each further line that names a rank is one more failure.
Failures failures_in_detail(const CaseResult& result) {
  static const Regex rank_prefix(R"(^(?:rank \d+|a rank): )");
  Failures failures;
  for (const std::string& line : split(result.detail, '\n')) {
    if (!failures.empty() && !rank_prefix.found_in(line)) continue;
    const std::string text = rank_prefix.replaced_in(line, "");
    failures.push_back({.kind = kind_by_text(text), .text = text});
  }
  if (failures.empty()) failures.emplace_back();
  if (result.verdict == Verdict::crash) failures.front().kind = FailureKind::crash;
  if (result.verdict == Verdict::hang) failures = {{.kind = FailureKind::hang, .text = result.detail}};
  if (result.verdict == Verdict::noisy) {
    failures.front().kind = FailureKind::printed_error;
    for (const std::string& line : result.output)
      failures.push_back({.kind = FailureKind::printed_error, .text = "the stack printed: " + trimmed(line)});
  }
  return failures;
}

Excuse excuse_by_flags(const CaseResult& result, const CaseSummary& flags) {
  if (flags.as_in_baseline) return Excuse::baseline;
  if (flags.reported_fault) return Excuse::fault_reported;
  if (result.verdict == Verdict::unsupported) return Excuse::unsupported;
  if (!result.known.reason.empty() || !result.sampled_out.empty()) return Excuse::known_defect;
  return result.advice && is_failure(result.verdict) ? Excuse::advice : Excuse::not_named;
}

}  // namespace

void reconstruct(CaseResult& result, const CaseSummary& flags) {
  if (!flags.is_expected) result.excuse = Excuse::none;
  const bool lacks_excuse = flags.is_expected && !result.expected();
  const bool lacks_failures = is_failure(result.verdict) && result.failures.empty();
  if (lacks_excuse) result.excuse = excuse_by_flags(result, flags);
  if (lacks_failures) result.failures = failures_in_detail(result);
  result.is_reconstructed = lacks_excuse || lacks_failures;
  // Such a file has no ids of defects, so the reason serves as one.
  if (result.is_reconstructed && (!result.known.reason.empty() || result.known.intermittent)) {
    result.known.ids = {result.known.reason.empty() ? "unnamed" : result.known.reason};
    for (Failure& failure : result.failures) failure.known_defect = result.known.ids.front();
  }
}

}  // namespace gamut
