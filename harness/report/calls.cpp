#include "harness/report/calls.h"

#include "harness/report/listing.h"
#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr const char* kLegend =
    "A cell has the worst verdict of its cases, and how many had it if others passed.\n"
    "What is in brackets was not run: a known defect predicts it, and its sample confirmed that.\n"
    "A dash means no case at this level. In 'two kinds', the two sides have different memory.\n"
    "Advice is not counted.\n";

std::string cell(const std::vector<const CaseResult*>& cases) {
  const auto passes = std::ranges::count(cases, Verdict::pass, &CaseResult::verdict);
  const auto worded = [&](const std::string& word, std::ptrdiff_t count, std::ptrdiff_t more = 0) {
    const std::string unseen = more == 0 ? "" : fmt::format("(+{})", more);
    return passes == 0 ? word : fmt::format("{} {}{}/{}", word, count, unseen, cases.size());
  };
  for (const Verdict verdict : {Verdict::crash, Verdict::hang, Verdict::fail, Verdict::noisy}) {
    const auto seen = std::ranges::count(cases, verdict, &CaseResult::verdict);
    const auto predicted = std::ranges::count(cases, name(verdict), &CaseResult::sampled_out);
    if (seen != 0) return worded(name(verdict), seen, predicted);
    if (predicted != 0) return worded("(" + name(verdict) + ")", predicted);
  }
  if (const auto blocked = std::ranges::count(cases, Verdict::blocked, &CaseResult::verdict))
    return worded("blocked", blocked);
  if (passes != 0) return "pass";
  return cases.empty() ? "-" : "unsupported";
}

}  // namespace

std::string legend_of_calls() {
  return kLegend;
}

std::string table_of_calls(const ConfigurationResults& results) {
  std::map<std::string, std::map<std::string, std::vector<const CaseResult*>>> by_call;
  for (const CaseResult* result : results.cases()) {
    if (result->advice) continue;
    for (const std::string& call : result->calls)
      by_call[call][memory_column(result->memory)].push_back(result);
  }
  if (by_call.empty()) return "";
  const Strings columns = memory_columns();
  Rows rows{{"call"}};
  append(rows[0], columns);
  for (auto& [call, by_column] : by_call) {
    Strings& row = rows.emplace_back(Strings{call});
    for (const std::string& column : columns) row.push_back(cell(by_column[column]));
  }
  return fmt::format("\n{} ({})\n\n{}", results.configuration.id, stack_summary(results.configuration),
                     aligned(rows, rows[0].size()));
}

}  // namespace gamut
