#include "harness/report/table.h"

#include <fmt/format.h>

#include <set>

#include "harness/report/answer_text.h"
#include "harness/report/columns.h"
#include "harness/report/findings.h"
#include "harness/report/listing.h"
#include "harness/report/markdown.h"

namespace gamut {
namespace {

// GitHub refuses a summary of more than 1 MiB.
constexpr std::size_t kLongestFindings = 500000;

Rows verdict_counts(const Results& results) {
  Rows rows{{"configuration", "stack"}};
  rows[0].insert(rows[0].end(), kVerdictNames.begin(), kVerdictNames.end());
  rows[0].emplace_back("unexpected");
  for (const auto& [configuration, suites] : results.configurations) {
    std::array<std::size_t, kVerdictNames.size() + 1> counts{};
    for (const SuiteResults& suite : suites) {
      for (const CaseResult& result : suite.cases) {
        ++counts.at(static_cast<std::size_t>(result.verdict));
        if (!result.expected()) ++counts.back();
      }
    }
    Strings& row = rows.emplace_back(Strings{configuration.id, stack_summary(configuration)});
    for (const std::size_t count : counts) row.push_back(count == 0 ? "-" : std::to_string(count));
  }
  return rows;
}

// The gravest verdict among the plain messages from one kind of memory to the same kind. A leak is left out,
// since the messages do arrive. The other calls have a table of their own.
std::string memory_cell(const std::vector<SuiteResults>& suites, const std::string& kind) {
  constexpr std::array kGravestFirst{Verdict::crash,   Verdict::hang,        Verdict::fail, Verdict::noisy,
                                     Verdict::blocked, Verdict::unsupported, Verdict::pass};
  const std::string ending = fmt::format("/{0}_to_{0}", kind);
  std::set<Verdict> verdicts;
  Traffic traffic;
  for (const SuiteResults& suite : suites) {
    if (suite.job.suite != "pingpong" && suite.job.suite != "ipc") continue;
    for (const CaseResult& result : suite.cases) {
      if (!result.name.ends_with(ending) || !result.sampled_out.empty() ||
          result.name.starts_with("ipc/freed/"))
        continue;
      verdicts.insert(result.verdict);
      traffic.ipc_bytes += result.traffic.ipc_bytes;
      traffic.staged_bytes += result.traffic.staged_bytes;
    }
  }
  for (const Verdict verdict : kGravestFirst) {
    if (!verdicts.contains(verdict)) continue;
    if (verdict == Verdict::unsupported) return "n/a";
    return name(verdict) + (verdict == Verdict::pass && !traffic.path().empty() ? " " + traffic.path() : "");
  }
  return "-";
}

// None if no plain messages were tested.
Rows by_memory(const Results& results) {
  const Strings kinds = memory_choices();
  Rows rows{{"plain messages"}};
  append(rows[0], kinds);
  bool any = false;
  for (const auto& [configuration, suites] : results.configurations) {
    if (!configuration.has_mpi()) continue;
    Strings& row = rows.emplace_back(Strings{configuration.id});
    for (const std::string& kind : kinds) any = row.emplace_back(memory_cell(suites, kind)) != "-" || any;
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

std::string device_meaning(const std::string& device) {
  if (device == "soft") return "softgpu, a software model of the CUDA driver: these are not GPU results";
  return device == "cuda" ? "a real GPU" : "host memory only";
}

std::string device_heading(const Results& results) {
  std::set<std::string> devices;
  for (const auto& [configuration, suites] : results.configurations) {
    if (configuration.blocked.empty()) devices.insert(configuration.device);
  }
  std::string text;
  for (const std::string& device : devices)
    text += fmt::format("Device: {} ({})\n", device, device_meaning(device));
  if (!text.empty() && !results.level.empty()) text += "Level: " + results.level + "\n";
  return text.empty() ? "" : text + "\n";
}

std::string results_table(const Results& results, const Knowledge& knowledge) {
  std::string text = device_heading(results) + aligned(verdict_counts(results), 2) + "\n";
  if (const Rows rows = by_memory(results); !rows.empty()) text += aligned(rows, rows[0].size()) + "\n";
  return text + findings(results.configurations, knowledge, Shown::all) +
         answer_text(answer_of(results), Length::whole);
}

std::string results_in_brief(const Results& results, const Knowledge& knowledge) {
  return findings(results.configurations, knowledge, Shown::unexpected) +
         answer_text(answer_of(results), Length::brief);
}

std::string results_markdown(const Results& results, const Knowledge& knowledge) {
  std::string text = answer_markdown(answer_of(results)) + markdown_table(verdict_counts(results)) + "\n" +
                     markdown_table(by_memory(results)) + "\n";
  std::string found = findings(results.configurations, knowledge, Shown::all);
  if (found.empty()) return text;
  // The unexpected are at the end.
  if (found.size() > kLongestFindings)
    found = "The start is in table.txt.\n" + found.substr(found.size() - kLongestFindings);
  return text + "<details><summary>Causes, fixes and reproducers</summary>\n\n" + markdown_block(found) +
         "\n</details>\n";
}

}  // namespace gamut
