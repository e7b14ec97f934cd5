#include "harness/judge/expectation.h"

#include "harness/support/regex.h"

namespace gamut {
namespace {

bool predicts(const KnownIssue& issue, const CaseResult& result) {
  return issue.verdict == result.verdict &&
         (issue.diagnosis.empty() || contains(result.diagnoses, issue.diagnosis)) &&
         (issue.symptom.empty() ||
          Regex(issue.symptom).found_in(result.detail + "\n" + join(result.output, "\n")));
}

}  // namespace

void apply_expectations(CaseResult& result, const Configuration& configuration, bool strict) {
  result.known_issue.clear();
  result.stale_known_issue.clear();
  for (const KnownIssue& issue : configuration.known_issues) {
    if (!any_glob_matches(issue.cases, result.name)) continue;
    if (predicts(issue, result)) {
      result.known_issue = issue.reason + " " + issue.evidence;
      result.stale_known_issue.clear();
      break;
    }
    if (was_tested(result.verdict)) result.stale_known_issue = issue.where;
  }

  result.required = any_glob_matches(configuration.require, result.name);
  const bool only_tried = !configuration.blocked.empty() && !configuration.named;
  const bool excused =
      result.verdict == Verdict::unsupported || only_tried || (!strict && !result.known_issue.empty());
  result.expected = result.verdict == Verdict::pass || (excused && !result.required);
}

}  // namespace gamut
