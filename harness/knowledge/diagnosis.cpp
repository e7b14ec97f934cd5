#include "harness/knowledge/diagnosis.h"

#include <algorithm>

namespace gamut {
namespace {

Strings severity_names() {
  return {"error", "consequence", "warning", "harmless"};
}

Severity read_severity(const TomlTable& entry) {
  const Strings names = severity_names();
  const std::optional<Word> word = entry.word("severity");
  if (!word) return Severity::error;
  return static_cast<Severity>(std::ranges::find(names, word->one_of("severity", names)) - names.begin());
}

WayRound read_way_round(const TomlTable& entry) {
  entry.allow_only({"mpi", "transports", "env"});
  if (entry.environment("env").empty()) entry.reject("env", "a way round needs 'env'");
  return {lower_case(entry.text("mpi")), entry.texts("transports"), entry.environment("env")};
}

}  // namespace

std::string name(Severity severity) {
  return severity_names().at(static_cast<std::size_t>(severity));
}

std::vector<const Regex*> Diagnosis::grounds(const std::function<bool(const Regex&)>& is_found) const {
  std::vector<const Regex*> found;
  for (const std::vector<Regex>* patterns : {&all_of, &or_all_of}) {
    if (!std::ranges::all_of(*patterns, is_found)) continue;
    for (const Regex& pattern : *patterns) found.push_back(&pattern);
  }
  for (const Regex& pattern : any_of) {
    if (is_found(pattern)) found.push_back(&pattern);
  }
  if (!found.empty() && std::ranges::any_of(none_of, is_found)) found.clear();
  return found;
}

bool Diagnosis::follows_any(const Strings& ids) const {
  return std::ranges::any_of(
      ids, [&](const std::string& other) { return other != id && any_glob_matches(follows, other); });
}

Diagnosis read_diagnosis(const TomlTable& entry) {
  entry.allow_only({"id", "severity", "all_of", "or_all_of", "any_of", "none_of", "explains", "follows",
                    "rivals", "cause", "confirm", "fix", "source", "ways_round", "matches", "does_not_match",
                    "assumed_rules"});
  Diagnosis diagnosis;
  diagnosis.all_of = entry.regexes("all_of");
  diagnosis.any_of = entry.regexes("any_of");
  if (diagnosis.all_of.empty() && diagnosis.any_of.empty())
    entry.reject("all_of", "'all_of' or 'any_of' needs at least one pattern");
  diagnosis.id = lower_case(entry.required_word("id").text);
  diagnosis.severity = read_severity(entry);
  diagnosis.or_all_of = entry.regexes("or_all_of");
  diagnosis.none_of = entry.regexes("none_of");
  diagnosis.explains = entry.regexes("explains");
  diagnosis.follows = entry.texts("follows");
  for (const std::string& rival : entry.texts("rivals")) diagnosis.rivals.push_back(lower_case(rival));
  diagnosis.cause = entry.required_word("cause").text;
  diagnosis.confirm = entry.text("confirm");
  if (!diagnosis.rivals.empty() && diagnosis.confirm.empty())
    entry.reject("rivals", "'rivals' needs 'confirm', the check that tells them apart");
  diagnosis.fix = entry.required_word("fix").text;
  diagnosis.source = entry.text("source");
  diagnosis.assumed_rules = entry.texts("assumed_rules");
  for (const TomlTable& way : entry.tables("ways_round")) diagnosis.ways_round.push_back(read_way_round(way));
  diagnosis.matches = entry.texts("matches");
  diagnosis.does_not_match = entry.texts("does_not_match");
  return diagnosis;
}

}  // namespace gamut
