#include "harness/report/table.h"

#include <set>

#include "harness/report/calls.h"
#include "harness/report/listing.h"
#include "harness/support/markdown.h"

namespace gamut {
namespace {

// GitHub refuses a summary of more than 1 MiB.
constexpr std::size_t kLongestFindings = 500000;

Strings heading_of_counts() {
  Strings row{"configuration", "stack"};
  append(row, all_names<Verdict>());
  row.emplace_back("unexpected");
  return row;
}

Strings row_of_counts(const ConfigurationResults& results) {
  std::array<std::size_t, kVerdictCount + 1> counts{};
  for (const CaseResult* result : results.cases()) {
    ++counts.at(static_cast<std::size_t>(result->verdict));
    if (!result->expected()) ++counts.back();
  }
  Strings row{results.configuration.id, stack_summary(results.configuration)};
  for (const std::size_t count : counts) row.push_back(count == 0 ? "-" : std::to_string(count));
  return row;
}

// A cell has the worst verdict among the plain messages from one kind of memory to the same kind.
std::string memory_cell(const ConfigurationResults& results, const std::string& kind,
                        const CaseRoles& roles) {
  constexpr std::array kWorstFirst{Verdict::crash,   Verdict::hang,        Verdict::fail, Verdict::noisy,
                                   Verdict::blocked, Verdict::unsupported, Verdict::pass};

  const Strings same_kind{kind, kind};
  std::set<Verdict> verdicts;
  Traffic traffic;
  for (const CaseResult* result : results.cases()) {
    if (result->memory != same_kind || !result->sampled_out.empty()) continue;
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

Strings row_by_memory(const ConfigurationResults& results, const CaseRoles& roles) {
  Strings row{results.configuration.id};
  for (const std::string& kind : memory_kinds()) row.push_back(memory_cell(results, kind, roles));
  return row;
}

// A table with no verdict in it is left out.
Rows table_by_memory(Rows rows) {
  const auto has_verdict = [](const Strings& row) {
    return std::any_of(row.begin() + 1, row.end(), [](const std::string& cell) { return cell != "-"; });
  };
  if (std::ranges::none_of(rows, has_verdict)) return {};
  Strings heading{"plain messages"};
  append(heading, memory_kinds());
  rows.insert(rows.begin(), heading);
  return rows;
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

RunReport::RunReport(const RunView& run, const DataFiles& data)
    : data_(data),
      heading_(device_heading(run.outline())),
      verdict_counts_{heading_of_counts()},
      calls_(heading_ + legend_of_calls()) {
  TalliedRun tallied{&run.outline(), {}};
  Rows rows_by_memory;
  for (std::size_t index = 0; index < run.size(); ++index) {
    const auto results = run.with_cases(index);
    verdict_counts_.push_back(row_of_counts(*results));
    if (results->configuration.has_mpi()) rows_by_memory.push_back(row_by_memory(*results, data.cases));
    findings_.add(*results);
    calls_ += table_of_calls(*results);
    Tally& tally = tallied.tallies.emplace_back();
    for (const CaseResult* result : results->cases()) tally.add(*result);
  }
  by_memory_ = table_by_memory(std::move(rows_by_memory));
  answer_ = answer_of({tallied});
}

std::string RunReport::table() const {
  std::string text = heading_ + aligned(verdict_counts_, 2) + "\n";
  if (!by_memory_.empty()) text += aligned(by_memory_, by_memory_[0].size()) + "\n";
  return text + findings_.text(data_, Shown::all) + answer_text(answer_, Length::whole);
}

std::string RunReport::in_brief() const {
  return findings_.text(data_, Shown::unexpected) + answer_text(answer_, Length::brief);
}

std::string RunReport::markdown() const {
  std::string text =
      answer_markdown(answer_) + markdown_table(verdict_counts_) + "\n" + markdown_table(by_memory_) + "\n";
  std::string found = findings_.text(data_, Shown::all);
  if (found.empty()) return text;
  // The unexpected findings are at the end.
  if (found.size() > kLongestFindings)
    found = "The start is in table.txt.\n" + found.substr(found.size() - kLongestFindings);
  return text + "<details><summary>Causes, fixes and reproducers</summary>\n\n" + markdown_block(found) +
         "\n</details>\n";
}

}  // namespace gamut
