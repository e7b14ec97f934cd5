#include "harness/report/findings.h"

#include <fmt/format.h>

#include <set>

#include "harness/launch/transcript.h"
#include "harness/report/columns.h"

namespace gamut {
namespace {

constexpr std::size_t kNamesShown = 3;
constexpr std::size_t kOutputLinesShown = 6;

using Group = std::vector<const CaseResult*>;

std::string describe_ways_round(const Group& group) {
  const auto tried =
      std::ranges::find_if(group, [](const CaseResult* result) { return !result->ways_round.empty(); });
  if (tried == group.end()) return "";
  Strings lines;
  for (const auto& [environment, verdict] : (*tried)->ways_round) {
    lines.push_back(
        join(assignments(environment), " ") +
        (verdict == Verdict::pass ? " worked here" : " did not work here: the verdict was " + name(verdict)));
  }
  return field("way round:", join(lines, "\n"));
}

std::string some_names(const Group& group) {
  Strings names;
  for (std::size_t i = 0; i < std::min(group.size(), kNamesShown); ++i) names.push_back(group[i]->name);
  return join(names, ", ") +
         (group.size() > kNamesShown ? fmt::format(" and {} more", group.size() - kNamesShown) : "");
}

std::string standing(const CaseResult& result) {
  if (result.required) return "UNEXPECTED: required to pass";
  if (!result.expected) return "UNEXPECTED";
  if (result.advice && is_failure(result.verdict)) return "advice: the standard does not promise this";
  if (result.as_in_baseline) return "as in the baseline";
  if (result.reported_fault) return "the fault was reported, as it may be";
  return result.known_issue.empty() ? "not asked for" : "known issue";
}

// A diagnosis is spelt out once. What is known and has no new one gets a short entry, since there are many.
std::string describe(const Group& group, const Knowledge& knowledge, std::set<std::string>& explained) {
  const CaseResult& first = *group.front();
  if (first.verdict == Verdict::unsupported && first.expected)
    return fmt::format("  {} unsupported: {}{}\n", group.size(), first.detail,
                       first.detail == group.back()->detail ? "" : ", and the like");
  if (!first.sampled_out.empty() && first.expected)
    return fmt::format(
        "  {} blocked: left out of the samples of known issues; --level full or --strict runs them\n",
        group.size());
  std::string text = fmt::format("  {} {} ({})\n", group.size(), name(first.verdict), standing(first));
  text += field("cases:", some_names(group));
  const auto is_explained = [&](const std::string& id) { return explained.contains(id); };
  if (first.expected && !first.known_issue.empty() && std::ranges::all_of(first.diagnoses, is_explained))
    return text + field("known:", first.known_issue);
  explained.insert(first.diagnoses.begin(), first.diagnoses.end());
  text += field("seen:", first_lines(first.detail, first.expected ? 1 : kOutputLinesShown));
  if (!first.section.empty()) text += field("standard:", "MPI 4.1, section " + first.section);
  if (first.diagnoses.empty() && !first.output.empty())
    text += field("output:", first_lines(join(first.output, "\n"), kOutputLinesShown));
  text += causes_and_fixes(first.diagnoses, knowledge) + describe_ways_round(group);
  if (!first.known_issue.empty()) text += field("known:", first.known_issue);
  if (!first.nodes.empty() && !first.expected) text += field("nodes:", join(first.nodes, ", "));
  if (first.facts.contains("file")) text += field("file:", first.facts.at("file"));
  if (is_failure(first.verdict)) text += field("reproduce:", first.reproduce);
  return text;
}

// Cases with the same diagnosis are one finding. Without one, they have to read alike.
std::string likeness(const CaseResult& result) {
  if (result.expected && !result.sampled_out.empty()) return "sampled out";
  if (result.expected && result.detail.starts_with("this MPI has no ")) return "a lacking call";
  if (result.expected && !result.known_issue.empty()) return name(result.verdict) + result.known_issue;
  const std::string cause =
      result.diagnoses.empty() ? line_shape(first_lines(result.detail, 1)) : join(result.diagnoses, " ");
  return join({name(result.verdict), standing(result), result.known_issue, cause}, "\n");
}

}  // namespace

std::string causes_and_fixes(const Strings& diagnoses, const Knowledge& knowledge) {
  std::string text;
  Strings shown;
  for (const std::string& id : diagnoses) {
    const Diagnosis* diagnosis = knowledge.find_diagnosis(id);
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

std::string findings(const ConfigurationResults& results, const Knowledge& knowledge) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> group_of;
  std::map<std::string, Group> stale;
  std::set<std::string> unmodelled;
  bool struck = false;
  std::string text;
  for (const SuiteResults& suite : results.suites) {
    for (const CaseResult& result : suite.cases) {
      if (!result.stale_known_issue.empty()) stale[result.stale_known_issue].push_back(&result);
      unmodelled.insert(result.unmodelled.begin(), result.unmodelled.end());
      struck = struck || std::ranges::any_of(result.notes, is_strike);
      if (result.facts.contains("summary")) text += "  " + result.facts.at("summary") + "\n";
      if (result.verdict == Verdict::pass) continue;
      const auto [entry, is_new] = group_of.emplace(likeness(result), groups.size());
      if (is_new) groups.emplace_back();
      groups[entry->second].push_back(&result);
    }
  }
  std::set<std::string> explained;
  // The unexpected come last, where they are in sight.
  std::stable_partition(groups.begin(), groups.end(),
                        [](const Group& group) { return group.front()->expected; });
  for (const Group& group : groups) text += describe(group, knowledge, explained);
  for (const auto& [where, group] : stale)
    text += fmt::format("  the known issue at {} no longer holds for {}\n", where, some_names(group));
  if (!unmodelled.empty())
    text += "  softgpu refused calls that it does not model: " +
            join({unmodelled.begin(), unmodelled.end()}, ", ") + "\n";

  const Configuration& configuration = results.configuration;
  if (!configuration.fault.empty() && configuration.blocked.empty() && !struck)
    text += "  the fault " + configuration.fault + " never struck: nothing asked for what it refuses\n";
  if (!configuration.stand_in.empty()) text += "  " + configuration.stand_in + "\n";
  if (configuration.device_transfer == "works" && !configuration.is_gpu_aware()) {
    text +=
        "  the probe's message from device memory did arrive, although the MPI does not claim CUDA support\n";
  }
  return text.empty() ? "" : configuration.id + "\n" + text;
}

}  // namespace gamut
