#include "harness/knowledge/known_issues.h"

#include <algorithm>

#include "harness/support/toml_table.h"
#include "harness/support/version.h"

namespace gamut {
namespace {

Strings read_ranges(const TomlTable& when, const std::string& key) {
  for (const Word& range : when.words(key)) {
    if (!is_version_range(range.text)) {
      range.reject("'" + printable(range.text) +
                   R"(' is not a version range, such as "4.1.6", "4.1.*" or ">=4.1,<5")");
    }
  }
  return when.texts(key);
}

KnownIssue read_issue(const TomlTable& entry, const Knowledge& knowledge) {
  KnownIssue issue;
  issue.cases = entry.texts("cases");
  if (issue.cases.empty()) entry.reject("cases", "'cases' is missing or empty");
  issue.except = entry.texts("except");
  issue.sample = entry.texts("sample");
  issue.memory = entry.choices("memory", "kind of memory", memory_choices());
  if (const auto id = entry.word("diagnosis"))
    issue.diagnosis = id->one_of("diagnosis", knowledge.diagnosis_ids());
  if (const auto symptom = entry.word("symptom")) {
    symptom->regex();
    issue.symptom = symptom->text;
  }
  issue.reason = entry.required_word("reason").text;
  issue.evidence = trimmed(entry.text("evidence") + " " + entry.text("upstream"));
  if (issue.evidence.empty()) entry.reject("evidence", "a known issue needs 'evidence' or 'upstream'");
  issue.where = entry.where();
  issue.intermittent = entry.flag("intermittent");
  if (issue.intermittent && issue.diagnosis.empty() && issue.symptom.empty())
    entry.reject("intermittent", "this would excuse too much: 'intermittent' needs 'diagnosis' or 'symptom'");
  return issue;
}

KnownIssueEntry read_entry(const TomlTable& entry, const Knowledge& knowledge) {
  entry.allow_only({"cases", "when", "unless_env", "verdict", "diagnosis", "symptom", "reason", "evidence",
                    "upstream", "intermittent", "except", "memory", "sample"});
  const TomlTable when = entry.table("when");
  when.allow_only({"mpi", "versions", "ucx", "stack", "transport", "device", "placement", "fault"});
  KnownIssueEntry known;
  known.issue = read_issue(entry, knowledge);
  if (const auto mpi = when.word("mpi")) known.mpi = mpi->one_of("MPI", knowledge.mpi_names());
  known.versions = read_ranges(when, "versions");
  known.ucx_versions = read_ranges(when, "ucx");
  known.stacks = when.texts("stack");
  known.transports = when.choices("transport", "transport", knowledge.transport_names());
  known.devices = when.choices("device", "device", {"cuda", "soft", "none"});
  known.placements = when.choices("placement", "placement", placement_choices());
  known.faults = when.choices("fault", "fault", fault_choices());
  known.unless_environment = entry.environment("unless_env");
  if (known.stacks.empty() && (known.mpi.empty() || known.versions.empty())) {
    entry.reject("when", "this would excuse too much: 'when' needs 'mpi' and 'versions', or 'stack'");
  }
  return known;
}

}  // namespace

bool KnownIssueEntry::applies_to(const Configuration& configuration) const {
  const auto in_any = [&](const Strings& ranges, const std::string& part) {
    const std::string version = configuration.version_of(part);
    return ranges.empty() || std::ranges::any_of(ranges, [&](const std::string& range) {
             return version_in_range(version, range);
           });
  };
  const auto allows = [](const Strings& list, const std::string& value) {
    return list.empty() || any_glob_matches(list, value);
  };
  const bool worked_round = std::ranges::any_of(unless_environment, [&](const auto& setting) {
    return variable(setting.first, configuration.launch.environment) == setting.second;
  });
  return (mpi.empty() || mpi == configuration.mpi) && in_any(versions, "mpi") &&
         in_any(ucx_versions, "ucx") && allows(stacks, configuration.stack) &&
         allows(transports, configuration.transport) && allows(devices, configuration.device) &&
         allows(placements, configuration.placement) &&
         allows(faults, configuration.fault.empty() ? "none" : configuration.fault) && !worked_round;
}

std::vector<KnownIssueEntry> read_known_issues(const fs::path& file, const Knowledge& knowledge) {
  const TomlTable root = TomlTable::load(file);
  root.allow_only({"known_issue"});
  std::vector<KnownIssueEntry> entries;
  for (const TomlTable& entry : root.tables("known_issue")) {
    const KnownIssueEntry known = read_entry(entry, knowledge);
    const Strings verdicts =
        entry.choices("verdict", "verdict", {"fail", "crash", "hang", "noisy", "blocked"});
    if (verdicts.empty()) entry.reject("verdict", "'verdict' is missing or empty");
    for (const std::string& verdict : verdicts)
      entries.emplace_back(known).issue.verdict = parse_verdict(verdict);
  }
  return entries;
}

}  // namespace gamut
