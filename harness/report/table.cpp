#include "harness/report/table.h"

#include <set>

#include "harness/report/answer.h"
#include "harness/report/findings.h"
#include "harness/report/listing.h"
#include "harness/support/markdown.h"

namespace gamut {
namespace {

// GitHub refuses a summary of more than 1 MiB.
constexpr std::size_t kLongestFindings = 500000;

Rows verdict_counts(const Results& results) {
  Rows rows{{"configuration", "stack"}};
  append(rows[0], all_names<Verdict>());
  rows[0].emplace_back("unexpected");
  for (const ConfigurationResults& each : results.configurations) {
    std::array<std::size_t, kVerdictCount + 1> counts{};
    for (const CaseResult* result : each.cases()) {
      ++counts.at(static_cast<std::size_t>(result->verdict));
      if (!result->expected()) ++counts.back();
    }
    Strings& row = rows.emplace_back(Strings{each.configuration.id, stack_summary(each.configuration)});
    for (const std::size_t count : counts) row.push_back(count == 0 ? "-" : std::to_string(count));
  }
  return rows;
}

// A cell has the worst verdict among the plain messages from one kind of memory to the same kind.
std::string memory_cell(const ConfigurationResults& results, const std::string& kind,
                        const CaseRoles& roles) {
  constexpr std::array kWorstFirst{Verdict::crash,   Verdict::hang,        Verdict::fail, Verdict::noisy,
                                   Verdict::blocked, Verdict::unsupported, Verdict::pass};

  std::set<Verdict> verdicts;
  Traffic traffic;
  for (const CaseResult* result : results.cases()) {
    if (result->memory != Strings{kind, kind} || !result->sampled_out.empty()) continue;
    if (!any_glob_matches(roles.plain_messages, result->name) ||
        any_glob_matches(roles.not_plain_messages, result->name))
      continue;
    verdicts.insert(result->verdict);
    traffic.ipc_bytes += result->traffic.ipc_bytes;
    traffic.staged_bytes += result->traffic.staged_bytes;
  }
  for (const Verdict verdict : kWorstFirst) {
    if (!verdicts.contains(verdict)) continue;
    if (verdict == Verdict::unsupported) return "n/a";
    return name(verdict) + (verdict == Verdict::pass && !traffic.path().empty() ? " " + traffic.path() : "");
  }
  return "-";
}

Rows by_memory(const Results& results, const CaseRoles& roles) {
  const Strings kinds = memory_kinds();
  Rows rows{{"plain messages"}};
  append(rows[0], kinds);
  bool any = false;
  for (const ConfigurationResults& each : results.configurations) {
    if (!each.configuration.has_mpi()) continue;
    Strings& row = rows.emplace_back(Strings{each.configuration.id});
    for (const std::string& kind : kinds) {
      row.push_back(memory_cell(each, kind, roles));
      if (row.back() != "-") any = true;
    }
  }
  return any ? rows : Rows();
}

}  // namespace

std::string acceptance_text(const std::vector<Judgement>& acceptance) {
  if (acceptance.empty()) return "";
  std::string text;
  for (const auto& [requirement, is_met, detail] : acceptance) {
    text += fmt::format("{:<9}{}\n    {}\n", is_met ? "met:" : "NOT MET:", requirement,
                        replaced(detail, "\n", "\n    "));
  }
  const auto met = std::ranges::count(acceptance, true, &Judgement::is_met);
  return text + fmt::format("{}: {} of {} requirements are met.\n",
                            std::cmp_equal(met, acceptance.size()) ? "ACCEPTED" : "NOT ACCEPTED", met,
                            acceptance.size());
}

std::string device_heading(const Results& results) {
  std::set<Device> devices;
  for (const ConfigurationResults& each : results.configurations) {
    if (!each.configuration.is_blocked()) devices.insert(each.configuration.device);
  }
  std::string text;
  for (const Device device : devices)
    text += fmt::format("Device: {} ({})\n", name(device), device_meaning(device));
  if (!text.empty() && results.level) text += "Level: " + name(*results.level) + "\n";
  return text.empty() ? "" : text + "\n";
}

std::string results_table(const Results& results, const DataFiles& data) {
  std::string text = device_heading(results) + aligned(verdict_counts(results), 2) + "\n";
  if (const Rows rows = by_memory(results, data.cases); !rows.empty())
    text += aligned(rows, rows[0].size()) + "\n";
  return text + findings(results.configurations, data, Shown::all) +
         answer_text(answer_of(results), Length::whole);
}

std::string results_in_brief(const Results& results, const DataFiles& data) {
  return findings(results.configurations, data, Shown::unexpected) +
         answer_text(answer_of(results), Length::brief);
}

std::string results_markdown(const Results& results, const DataFiles& data) {
  std::string text = answer_markdown(answer_of(results)) + markdown_table(verdict_counts(results)) + "\n" +
                     markdown_table(by_memory(results, data.cases)) + "\n";
  std::string found = findings(results.configurations, data, Shown::all);
  if (found.empty()) return text;
  // The unexpected findings are at the end.
  if (found.size() > kLongestFindings)
    found = "The start is in table.txt.\n" + found.substr(found.size() - kLongestFindings);
  return text + "<details><summary>Causes, fixes and reproducers</summary>\n\n" + markdown_block(found) +
         "\n</details>\n";
}

}  // namespace gamut
