#include "harness/judge/diagnose.h"

namespace gamut {

bool is_error_line(const std::string& line, const DataFiles& data) {
  const std::string text = printable(line);
  const auto found = [&](const Regex& pattern) { return pattern.found_in(text); };
  const auto excuses = [&](const Diagnosis& rule) {
    return rule.severity == Severity::harmless && !rule.grounds(found).empty();
  };
  if (std::ranges::none_of(data.errors, found) || std::ranges::any_of(data.harmless, found) ||
      std::ranges::any_of(data.diagnoses, excuses))
    return false;
  // Ranks share their output, so a real error may stand on the same line as a harmless phrase.
  std::string rest = text;
  for (const Regex& phrase : data.harmless_phrases) rest = phrase.replaced_in(rest, ", ");
  return any_found_in(data.errors, rest);
}

Strings diagnose(const Strings& lines, const DataFiles& data) {
  const auto found = [&](const Regex& pattern) { return pattern.found_in_any(lines); };
  Strings ids;
  for (const Diagnosis& diagnosis : data.diagnoses) {
    const bool names_cause = diagnosis.severity == Severity::error || diagnosis.severity == Severity::warning;
    if (names_cause && !diagnosis.grounds(found).empty()) append_new(ids, {diagnosis.id});
  }
  std::ranges::stable_sort(ids, {}, [&, all = ids](const std::string& id) {
    const Diagnosis& diagnosis = *data.find_diagnosis(id);
    return std::pair(diagnosis.severity, diagnosis.follows_any(all));
  });
  return ids;
}

Strings diagnose(const CaseResult& result, const std::string& transport, const DataFiles& data) {
  Strings lines = split(result.detail, '\n');
  append(lines, result.output);
  append(lines, result.notes);
  lines.push_back("in the case " + result.name + " on the transport " + transport);
  return diagnose(lines, data);
}

}  // namespace gamut
