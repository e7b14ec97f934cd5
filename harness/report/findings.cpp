#include "harness/report/findings.h"

#include <set>

#include "harness/support/terminal.h"

namespace gamut {
namespace {

constexpr std::size_t kNamesShown = 3;
constexpr std::size_t kOutputLinesShown = 6;

using Group = std::vector<const CaseResult*>;

struct Finding {
  Group cases;
  Strings configurations;
};

std::string describe_workarounds(const Group& group) {
  const auto tried =
      std::ranges::find_if(group, [](const CaseResult* result) { return !result->workarounds.empty(); });
  if (tried == group.end()) return "";
  Strings lines;
  for (const auto& [environment, verdict] : (*tried)->workarounds) {
    lines.push_back(
        join(assignments(environment), " ") +
        (verdict == Verdict::pass ? " worked here" : " did not work here: the verdict was " + name(verdict)));
  }
  return field("workaround:", join(lines, "\n"));
}

// A traceback of Python's ends with its error, and most others begin with theirs.
std::string first_and_last_lines(Strings lines) {
  if (lines.size() > kOutputLinesShown) {
    lines.erase(lines.begin() + kOutputLinesShown - 2, lines.end() - 2);
    lines.insert(lines.end() - 2, "...");
  }
  return printable(join(lines, "\n"));
}

std::string crash_place(const std::string& text) {
  static const Regex library(R"((\S+\.so)[.\d]*)");
  return library.capture(text).value_or("");
}

std::string some_names(const Group& group) {
  Strings names;
  std::set<std::string> seen;
  for (const CaseResult* result : group) {
    if (seen.insert(result->name).second) names.push_back(result->name);
  }
  return some_of(names, kNamesShown);
}

// A failure that no known defect explains tells the reader most.
const Failure* telling_failure(const CaseResult& result) {
  const auto unknown = std::ranges::find(result.failures, "", &Failure::known_defect);
  if (unknown != result.failures.end()) return &*unknown;
  return result.failures.empty() ? nullptr : &result.failures.front();
}

std::string what_was_seen(const CaseResult& result) {
  if (result.expected()) return first_lines(result.detail, 1);
  if (result.known.ids.empty() || result.is_all_known()) return first_lines(result.detail, kOutputLinesShown);
  return first_lines(describe(*telling_failure(result)), kOutputLinesShown);
}

std::string new_causes(const Strings& diagnoses, const DataFiles& data, std::set<std::string>& explained) {
  Strings fresh;
  Strings repeated;
  for (const std::string& id : diagnoses) {
    Strings& list = explained.insert(id).second ? fresh : repeated;
    list.push_back(id);
  }
  return (repeated.empty() ? "" : field("cause:", "[" + join(repeated, "], [") + "], as above")) +
         causes_and_fixes(fresh, data);
}

std::string describe(const Finding& finding, const DataFiles& data, std::set<std::string>& explained) {
  const Group& group = finding.cases;
  const CaseResult& first = *group.front();
  if (first.excuse == Excuse::unsupported)
    return fmt::format("  {} unsupported: {}{}\n", group.size(), first.detail,
                       first.detail == group.back()->detail ? "" : ", and the like");
  if (!first.sampled_out.empty() && first.expected())
    return fmt::format(
        "  {} blocked: left out of the samples of known defects; --level full or --strict runs them\n",
        group.size());
  std::string text = fmt::format("  {} {} ({})\n", group.size(), name(first.verdict), standing(first));
  text += field("on:", some_of(finding.configurations, kNamesShown)) + field("cases:", some_names(group));
  text += field("seen:", what_was_seen(first));
  if (!first.section.empty() &&
      std::cmp_equal(std::ranges::count(group, first.section, &CaseResult::section), group.size()))
    text += field("standard:", "MPI 4.1, section " + first.section);
  if (first.diagnoses.empty() && !first.output.empty() && !first.expected())
    text += field("output:", first_and_last_lines(first.output));
  text += new_causes(first.diagnoses, data, explained) + describe_workarounds(group);
  if (!first.assumed_rules.empty())
    text += field("rests on:",
                  "softgpu's assumed rule " + join(first.assumed_rules, ", ") + "; a GPU may differ");
  if (!first.known.reason.empty()) {
    const bool is_new = explained.insert(first.known.reason).second;
    text += field(first.is_all_known() ? "known:" : "in part:",
                  is_new ? first.known.reason : "the defect above, " + first.known.ids.at(0));
  }
  if (!first.nodes.empty() && !first.expected()) text += field("nodes:", join(first.nodes, ", "));
  if (first.facts.contains("file")) text += field("file:", first.facts.at("file"));
  if (is_failure(first.verdict)) text += field("reproduce:", first.reproduce);
  return text;
}

std::string remarks(const ConfigurationResults& results) {
  std::map<std::string, Group> stale;
  std::set<std::string> unmodelled;
  std::string text;
  for (const CaseResult* result : results.cases()) {
    if (!result->stale_known_issue.empty()) stale[result->stale_known_issue].push_back(result);
    unmodelled.insert(result->unmodelled.begin(), result->unmodelled.end());
    if (result->facts.contains("summary")) text += "  " + result->facts.at("summary") + "\n";
  }
  for (const auto& [where, group] : stale)
    text += fmt::format("  the known defect at {} did not show in {}\n", where, some_names(group));
  if (!unmodelled.empty())
    text += "  softgpu refused calls that it does not model: " + join(unmodelled, ", ") + "\n";

  const Configuration& configuration = results.configuration;
  if (!configuration.launch.emulation.empty()) text += "  " + configuration.launch.emulation + "\n";
  if (configuration.probe.device_transfer == DeviceTransfer::works && !configuration.is_gpu_aware()) {
    text +=
        "  the probe's message from device memory did arrive, although the MPI does not claim CUDA support\n";
  }
  return text.empty() ? "" : configuration.id + "\n" + text + "\n";
}

std::vector<Finding> gather(const std::vector<ConfigurationResults>& results, Shown shown) {
  std::vector<Finding> all;
  std::map<std::string, std::size_t> places;
  for (const ConfigurationResults& each : results) {
    for (const CaseResult* result : each.cases()) {
      if (result->verdict == Verdict::pass || (shown == Shown::unexpected && result->expected())) continue;
      const auto [place, is_new] = places.emplace(likeness(*result), all.size());
      Finding& finding = is_new ? all.emplace_back() : all[place->second];
      finding.cases.push_back(result);
      if (finding.configurations.empty() || finding.configurations.back() != each.configuration.id)
        finding.configurations.push_back(each.configuration.id);
    }
  }
  // The unexpected findings come last, where they stay in sight.
  std::stable_partition(all.begin(), all.end(),
                        [](const Finding& each) { return each.cases.front()->expected(); });
  return all;
}

}  // namespace

std::string likeness(const CaseResult& result) {
  if (result.expected() && !result.sampled_out.empty()) return "sampled out";
  if (result.expected() && result.detail.starts_with("this MPI has no ")) return "a lacking call";
  if (result.excuse == Excuse::known_defect) return name(result.verdict) + join(result.known.ids, " ");
  const Failure* failure = telling_failure(result);
  std::string cause = join(result.diagnoses, " ");
  if (failure != nullptr && failure->kind == FailureKind::crash) {
    // Crashes in different code are different findings, whatever their diagnosis.
    cause += failure->function.empty() ? crash_place(failure->text) : failure->function;
  } else if (cause.empty()) {
    cause = failure != nullptr ? essence(*failure) : line_shape(first_lines(result.detail, 1));
  }
  return join({name(result.verdict), standing(result), cause}, "\n");
}

std::string causes_and_fixes(const Strings& diagnoses, const DataFiles& data) {
  std::string text;
  Strings shown;
  for (const std::string& id : diagnoses) {
    const Diagnosis* diagnosis = data.find_diagnosis(id);
    if (diagnosis == nullptr) continue;
    const bool is_rival = std::ranges::any_of(
        diagnosis->rivals, [&](const std::string& other) { return contains(shown, other); });
    text += field(is_rival ? "or else:" : "cause:", fmt::format("[{}] {}", id, diagnosis->cause));
    if (!diagnosis->confirm.empty()) text += field("check:", diagnosis->confirm);
    text += field("fix:", diagnosis->fix);
    shown.push_back(id);
  }
  return text;
}

std::string findings(const std::vector<ConfigurationResults>& results, const DataFiles& data, Shown shown) {
  std::string text;
  if (shown == Shown::all) {
    for (const ConfigurationResults& each : results) text += remarks(each);
  }
  std::set<std::string> explained;
  const std::vector<Finding> all = gather(results, shown);
  for (const Finding& finding : all) text += describe(finding, data, explained);
  return all.empty() ? text : text + "\n";
}

}  // namespace gamut
