#include "harness/report/table.h"

#include <fmt/format.h>

#include <set>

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
        if (!result.expected) ++counts.back();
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
  std::map<Verdict, const CaseResult*> examples;
  Traffic traffic;
  for (const SuiteResults& suite : suites) {
    if (suite.job.suite != "pingpong" && suite.job.suite != "ipc") continue;
    for (const CaseResult& result : suite.cases) {
      if (!result.name.ends_with(ending) || !result.sampled_out.empty() ||
          result.name.starts_with("ipc/freed/"))
        continue;
      examples.emplace(result.verdict, &result);
      traffic.ipc_bytes += result.traffic.ipc_bytes;
      traffic.staged_bytes += result.traffic.staged_bytes;
    }
  }
  for (const Verdict verdict : kGravestFirst) {
    if (!examples.contains(verdict)) continue;
    const std::string note =
        verdict == Verdict::pass ? traffic.path() : join(examples.at(verdict)->diagnoses, ", ");
    return name(verdict) + (note.empty() ? "" : " (" + note + ")");
  }
  return "-";
}

// None if no plain messages were tested.
Rows by_memory(const Results& results) {
  const Strings kinds = memory_choices();
  Rows rows{{"configuration", "host", "pinned", "managed", "device (cudaMalloc)", "async (cudaMallocAsync)",
             "pool", "vmm"}};
  bool any = false;
  for (const auto& [configuration, suites] : results.configurations) {
    if (!configuration.has_mpi()) continue;
    Strings& row = rows.emplace_back(Strings{configuration.id});
    for (const std::string& kind : kinds) any = row.emplace_back(memory_cell(suites, kind)) != "-" || any;
  }
  return any ? rows : Rows();
}

std::string all_findings(const Results& results, const Knowledge& knowledge) {
  std::string text;
  for (const ConfigurationResults& configuration : results.configurations) {
    if (const std::string found = findings(configuration, knowledge); !found.empty()) text += found + "\n";
  }
  return text;
}

std::string outcome(const Results& results) {
  const auto cases = results.all_cases();
  const auto known = std::ranges::count_if(
      cases, [](const CaseResult* r) { return r->expected && !r->known_issue.empty(); });
  const std::string counts =
      fmt::format("{} of {} cases passed; {} unexpected, {} under a known issue",
                  std::ranges::count(cases, Verdict::pass, &CaseResult::verdict), cases.size(),
                  std::ranges::count(cases, false, &CaseResult::expected), known);
  std::string text;
  for (const std::string& stack : results.absent_stacks)
    text += "Left out: " + stack + " is optional, and not on this machine.\n";
  if (known != 0)
    text += "results.json has the symptom and a reproducer of each known issue; --strict prints them all.\n";
  for (const std::string& requirement : results.unmet_requirements) text += requirement + "\n";
  if (const auto& shard = results.shard)
    text += fmt::format("This is shard {} of {}.\n", shard->index, shard->count);
  text += acceptance_text(results.acceptance);
  if (results.baseline && !results.baseline->is_met)
    return text + "FAILED against the baseline: " + counts + ".\n";
  switch (results.exit_status()) {
    case kAsExpected:
      return text + "OK: " + counts + ".\n";
    case kNothingTested:
      return text +
             (std::ranges::count(cases, Verdict::pass, &CaseResult::verdict) == 0
                  ? "NOTHING PASSED: "
                  : "NOTHING PASSED WITH AN MPI: ") +
             counts + ".\n";
    default:
      return text + "FAILED: " + counts + ".\n";
  }
}

}  // namespace

std::string acceptance_text(const std::vector<Judgement>& acceptance) {
  if (acceptance.empty()) return "";
  std::string text;
  for (const auto& [requirement, is_met, detail] : acceptance) {
    text += is_met ? fmt::format("met:     {} ({})\n", requirement, detail)
                   : fmt::format("NOT MET: {}\n    {}\n", requirement, replaced(detail, "\n", "\n    "));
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
  return text + all_findings(results, knowledge) + outcome(results);
}

std::string results_markdown(const Results& results, const Knowledge& knowledge) {
  Strings lines = split(device_heading(results) + outcome(results), '\n');
  std::string text = "## Gamut: " + markdown_text(lines.back()) + "\n\n";
  lines.pop_back();
  for (const std::string& line : lines) text += markdown_text(trimmed(line)) + "\n\n";
  text += markdown_table(verdict_counts(results)) + "\n" + markdown_table(by_memory(results)) + "\n";
  std::string found = all_findings(results, knowledge);
  if (found.empty()) return text;
  if (found.size() > kLongestFindings)
    found = found.substr(0, kLongestFindings) + "\nThe rest is in table.txt.";
  return text + "<details><summary>Causes, fixes and reproducers</summary>\n\n" + markdown_block(found) +
         "\n</details>\n";
}

}  // namespace gamut
