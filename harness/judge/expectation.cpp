#include "harness/judge/expectation.h"

#include "harness/launch/transcript.h"
#include "harness/support/regex.h"

namespace gamut {
namespace {

// A stack that meets a fault may print an error, return one, or abort with one. It may not hang or fall over.
bool reports_fault(const CaseResult& result) {
  if (!is_failure(result.verdict) || result.verdict == Verdict::hang || result.did_harm ||
      std::ranges::none_of(result.notes, is_strike))
    return false;
  const std::string said = result.detail + "\n" + join(result.output, "\n");
  if (Regex("Segmentation fault|Bus error|signal (7|11)\\b").found_in(said)) return false;
  return result.verdict != Verdict::crash ||
         Regex(R"(\bcu(da)?[A-Z]\w+|MPI_ERR_|(?i:out of memory))").found_in(said);
}

}  // namespace

bool predicts(const KnownIssue& issue, const CaseResult& result) {
  if (!result.sampled_out.empty()) return result.sampled_out == name(issue.verdict);
  return issue.verdict == result.verdict &&
         (issue.diagnosis.empty() || contains(result.diagnoses, issue.diagnosis)) &&
         (issue.symptom.empty() ||
          Regex(issue.symptom).found_in(result.detail + "\n" + join(result.output, "\n")));
}

void apply_expectations(CaseResult& result, const Configuration& configuration, bool strict) {
  result.known_issue.clear();
  result.stale_known_issue.clear();
  for (const KnownIssue& issue : configuration.known_issues) {
    if (!issue.covers(result.name)) continue;
    if (predicts(issue, result)) {
      result.known_issue = issue.reason + " " + issue.evidence;
      result.intermittent = issue.intermittent;
      result.stale_known_issue.clear();
      break;
    }
    if (was_tested(result.verdict) && !issue.intermittent) result.stale_known_issue = issue.where;
  }

  result.required = any_glob_matches(configuration.require, result.name);
  const PartFacts* part = configuration.lacking_part(result.name);
  const bool only_tried = configuration.blocked.empty()
                              ? part != nullptr && !part->is_named && !part->problem.empty()
                              : !configuration.named;
  result.reported_fault = !configuration.fault.empty() && reports_fault(result);
  const bool excused = result.verdict == Verdict::unsupported || only_tried || result.reported_fault ||
                       (result.advice && is_failure(result.verdict)) ||
                       (!strict && !result.known_issue.empty());
  result.expected = result.verdict == Verdict::pass || (excused && !result.required);
}

}  // namespace gamut
