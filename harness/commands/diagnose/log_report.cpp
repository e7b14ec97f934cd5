#include "harness/commands/diagnose/log_scanner.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/model/failure.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr std::size_t kUnknownShown = 10;
constexpr std::size_t kEvidenceShown = 3;

std::string quote(const Sighting& sighting) {
  return fmt::format("line {}{}: {}", sighting.line,
                     sighting.count > 1 ? fmt::format(" ({} times)", sighting.count) : "", sighting.text);
}

std::string describe(const LogFinding& finding) {
  const Diagnosis& rule = *finding.diagnosis;
  std::string text =
      fmt::format("{}: {}{}\n", name(finding.severity), rule.id,
                  finding.rivals.empty() ? "" : " (or else " + join(finding.rivals, " or ") + ")");
  for (std::size_t i = 0; i < std::min(finding.evidence.size(), kEvidenceShown); ++i)
    text += field(i == 0 ? "seen:" : "", quote(finding.evidence[i]));
  text += field("cause:", rule.cause);
  if (!rule.confirm.empty()) text += field("check:", rule.confirm);
  text += field("fix:", rule.fix);
  return rule.source.empty() ? text : text + field("source:", rule.source);
}

std::string describe(const std::vector<Sighting>& unknown) {
  std::string text = "unknown: no rule explains these errors\n";
  for (std::size_t i = 0; i < std::min(unknown.size(), kUnknownShown); ++i)
    text += field(i == 0 ? "seen:" : "", quote(unknown[i]));
  return unknown.size() > kUnknownShown ? text + field("", "and more kinds, which --json lists") : text;
}

}  // namespace

bool shows_failure(const LogFindings& findings) {
  return !findings.unknown.empty() ||
         (!findings.known.empty() && findings.known.front().severity <= Severity::consequence);
}

std::string log_report(const LogFindings& findings) {
  Strings sections;
  for (const LogFinding& finding : findings.known) sections.push_back(describe(finding));
  // An error that no rule knows may well be the cause, so it goes before the consequences.
  const auto causes = std::ranges::count(findings.known, Severity::error, &LogFinding::severity);
  if (!findings.unknown.empty()) {
    sections.insert(sections.begin() + causes, describe(findings.unknown));
  } else if (causes == 0 && shows_failure(findings)) {
    sections.insert(sections.begin(), "The log shows that the job failed, but not why.\n");
  }
  return join(sections, "\n");
}

std::string log_report_json(const LogFindings& findings) {
  using Json = nlohmann::ordered_json;
  Json report{{"diagnoses", Json::array()}, {"unknown", Json::array()}};
  for (const auto& [rule, severity, evidence, rivals] : findings.known) {
    Strings lines;
    for (const Sighting& sighting : evidence) lines.push_back(sighting.text);
    report["diagnoses"].push_back({{"id", rule->id},
                                   {"severity", name(severity)},
                                   {"cause", rule->cause},
                                   {"confirm", rule->confirm},
                                   {"fix", rule->fix},
                                   {"source", rule->source},
                                   {"rivals", rivals},
                                   {"evidence", lines},
                                   {"line", evidence.front().line},
                                   {"count", evidence.front().count}});
  }
  for (const auto& [line, count, text] : findings.unknown)
    report["unknown"].push_back({{"text", text}, {"line", line}, {"count", count}});
  return report.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gamut
