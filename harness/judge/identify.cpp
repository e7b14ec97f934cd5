#include "harness/judge/identify.h"

#include "harness/judge/diagnose.h"
#include "harness/launch/transcript.h"

namespace gamut {
namespace {

// A stack that meets a fault may print an error, return one, or abort with one. It may not hang or fall over.
bool reports_fault(const Failure& failure, const CaseResult& result) {
  if (std::ranges::none_of(result.notes, is_strike)) return false;
  const std::string said = failure.text + "\n" + join(result.output, "\n");
  if (Regex(R"(Segmentation fault|Bus error|signal (7|11)\b|softgpu: (host code|use after))").found_in(said))
    return false;
  if (failure.kind == FailureKind::crash)
    return Regex(R"(\bcu(da)?[A-Z]\w+|MPI_ERR_|(?i:out of memory))").found_in(said);
  return failure.kind == FailureKind::error || failure.kind == FailureKind::printed_error;
}

Strings assumed_rules(const CaseResult& result, const Knowledge& knowledge) {
  Strings rules;
  for (const std::string& id : result.diagnoses) append(rules, knowledge.find_diagnosis(id)->assumed_rules);
  return rules;
}

class DefectMatcher {
 public:
  DefectMatcher(const KnownDefect& defect, const CaseResult& result, const std::string& transport,
                const Knowledge& knowledge)
      : defect_(defect), result_(result), transport_(transport), knowledge_(knowledge) {}

  // Another failure's text is no evidence for this one.
  bool explains(const Failure& failure) const {
    if (!defect_.has(failure.kind)) return false;
    if (failure.kind == FailureKind::printed_error) return explains_message(failure);
    CaseResult alone = result_;
    alone.failures.clear();
    alone.detail = describe(failure);
    const bool shows_in_output = failure.kind == FailureKind::crash || failure.kind == FailureKind::hang;
    if (!shows_in_output && (!defect_.always_searches_output || describes_a_check())) alone.output.clear();
    return shows_in(alone);
  }

  // Being blocked must not hide what went wrong before.
  bool explains_block() const {
    const auto is_harmful = [](const Failure& failure) { return failure.kind == FailureKind::wrong_data; };
    return defect_.blocks && std::ranges::none_of(result_.failures, is_harmful) && shows_in(result_);
  }

 private:
  // The output repeats a failed check's text, which would then excuse every other failure of the case.
  bool describes_a_check() const {
    return !defect_.symptom.empty() && std::ranges::any_of(result_.failures, [&](const Failure& failure) {
      return failure.kind != FailureKind::printed_error && symptom_.found_in(describe(failure));
    });
  }

  bool shows_in(const CaseResult& result) const {
    return symptom_.found_in(result.detail + "\n" + join(result.output, "\n")) &&
           (defect_.diagnosis.empty() ||
            contains(diagnose(result, transport_, knowledge_), defect_.diagnosis));
  }

  bool explains_message(const Failure& message) const {
    if (!symptom_.found_in(message.text)) return false;
    const Diagnosis* diagnosis = knowledge_.find_diagnosis(defect_.diagnosis);
    return diagnosis == nullptr ||
           (contains(result_.diagnoses, defect_.diagnosis) && is_about(*diagnosis, message.text));
  }

  const KnownDefect& defect_;
  const CaseResult& result_;
  const std::string& transport_;
  const Knowledge& knowledge_;
  Regex symptom_{defect_.symptom};
};

// Returns whether the defect explains anything that no earlier one does.
bool mark_failures(const DefectMatcher& matcher, const std::string& id, Failures& failures) {
  bool marked_any = false;
  for (Failure& failure : failures) {
    if (!failure.known_defect.empty() || !matcher.explains(failure)) continue;
    failure.known_defect = id;
    marked_any = true;
  }
  return marked_any;
}

}  // namespace

bool KnownDefect::covers(const std::string& case_name) const {
  const auto is_listed = [&](const std::string& kind) { return contains(memory, kind); };
  return any_glob_matches(cases, case_name) && !any_glob_matches(except, case_name) &&
         (memory.empty() || std::ranges::any_of(memory_of(case_name), is_listed));
}

bool is_about(const Diagnosis& diagnosis, const std::string& message) {
  const Strings lines = split(message, '\n');
  const auto is_found = [&](const Regex& pattern) {
    return std::ranges::any_of(lines, [&](const std::string& line) { return pattern.found_in(line); });
  };
  return std::ranges::any_of(diagnosis.all_of, is_found) ||
         std::ranges::any_of(diagnosis.or_all_of, is_found) ||
         std::ranges::any_of(diagnosis.any_of, is_found) || std::ranges::any_of(diagnosis.explains, is_found);
}

void identify(CaseResult& result, const Configuration& configuration, const Knowledge& knowledge) {
  if (!result.sampled_out.empty()) return;
  result.known = {};
  result.stale_known_issue.clear();
  result.diagnoses.clear();
  if (result.verdict != Verdict::pass)
    result.diagnoses = diagnose(result, configuration.transport, knowledge);
  result.assumed_rules = configuration.device == "soft" ? assumed_rules(result, knowledge) : Strings();
  for (Failure& failure : result.failures) {
    failure.known_defect.clear();
    failure.reports_fault = !configuration.fault.empty() && reports_fault(failure, result);
  }
  for (const KnownDefect& defect : configuration.known_defects) {
    if (result.verdict == Verdict::unsupported || !defect.covers(result.name)) continue;
    if (result.verdict == Verdict::pass) {
      if (!defect.intermittent) result.stale_known_issue = defect.where;
      continue;
    }
    const DefectMatcher matcher(defect, result, configuration.transport, knowledge);
    const bool explains_any = result.verdict == Verdict::blocked
                                  ? matcher.explains_block()
                                  : mark_failures(matcher, defect.id, result.failures);
    if (explains_any) result.known.add(defect);
  }
}

}  // namespace gamut
