#include "harness/judge/diagnose.h"

namespace gamut {

bool is_error_line(const std::string& line, const Knowledge& knowledge) {
  const std::string text = printable(line);
  const auto found = [&](const Regex& pattern) { return pattern.found_in(text); };
  return std::ranges::any_of(knowledge.errors, found) && std::ranges::none_of(knowledge.harmless, found);
}

bool is_stack_line(const std::string& line, const Knowledge& knowledge) {
  return std::ranges::any_of(knowledge.from_stack,
                             [&](const Regex& pattern) { return pattern.found_in(line); });
}

Strings diagnose(const Strings& lines, const Knowledge& knowledge) {
  const auto found = [&](const Regex& pattern) {
    return std::ranges::any_of(lines, [&](const std::string& line) { return pattern.found_in(line); });
  };
  Strings ids;
  for (const Diagnosis& diagnosis : knowledge.diagnoses) {
    const bool applies = std::ranges::all_of(diagnosis.all_of, found) ||
                         (!diagnosis.or_all_of.empty() && std::ranges::all_of(diagnosis.or_all_of, found));
    if (applies && !contains(ids, diagnosis.id)) ids.push_back(diagnosis.id);
  }
  return ids;
}

Strings diagnose(const CaseResult& result, const Knowledge& knowledge) {
  Strings lines = split(result.detail, '\n');
  append(lines, result.output);
  append(lines, result.notes);
  return diagnose(lines, knowledge);
}

std::string evidence(const Diagnosis& diagnosis, const Strings& lines) {
  const auto line = std::ranges::find_if(
      lines, [&](const std::string& text) { return diagnosis.all_of.front().found_in(text); });
  return line == lines.end() ? "" : *line;
}

}  // namespace gamut
