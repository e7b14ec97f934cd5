#include "harness/judge/status.h"

namespace gamut {

void Conclusion::add(const CaseResult& result) {
  add(Conclusion{.has_evidence = was_tested(result.verdict),
                 .has_pass = result.verdict == Verdict::pass,
                 .has_unexpected = !result.expected(),
                 .has_unmet = result.required && !result.expected()});
}

void Conclusion::add(const Conclusion& other) {
  has_evidence = has_evidence || other.has_evidence;
  has_pass = has_pass || other.has_pass;
  has_unexpected = has_unexpected || other.has_unexpected;
  has_unmet = has_unmet || other.has_unmet;
}

ExitStatus exit_status(const Conclusion& conclusion) {
  if (conclusion.has_unmet || (conclusion.has_unexpected && conclusion.has_evidence)) return kUnexpected;
  return conclusion.has_pass && !conclusion.has_unexpected ? kAsExpected : kNothingTested;
}

}  // namespace gamut
