#include "harness/accept/acceptance.h"

#include <fmt/format.h>

#include "harness/support/toml_table.h"

namespace gamut {
namespace {

constexpr const char* kIpc = "ipc";
constexpr const char* kDirectCase = "fabric/direct/device_to_device";
// Clear of the noise in two timings.
constexpr double kFasterThanStaging = 1.2;
constexpr std::size_t kMostProblemsShown = 12;

Strings ability_choices() {
  Strings names{kIpc};
  for (const std::string& kind : memory_choices()) names.push_back(kind + "-memory");
  return names;
}

Requirement read_requirement(const TomlTable& entry) {
  entry.allow_only({"name", "configurations", "placements", "abilities", "cases", "nodes", "memory",
                    "max_latency_us", "min_bandwidth_mb_s"});
  Requirement requirement{
      printable(entry.has("name") ? entry.required_word("name").text : entry.where()),
      entry.texts("configurations"),
      entry.choices("placements", "placement", placement_choices()),
      entry.choices("abilities", "ability", ability_choices()),
      entry.texts("cases"),
      entry.number("nodes", 2, 100000),
      entry.word("memory").value_or(Word{"device", ""}).one_of("kind of memory", memory_choices()),
      entry.positive("max_latency_us"),
      entry.positive("min_bandwidth_mb_s")};
  const bool has_limit = requirement.most_latency_us || requirement.least_bandwidth_mb_s;
  if (requirement.abilities.empty() && requirement.cases.empty() && !requirement.nodes && !has_limit)
    entry.reject("name", "this requires nothing: give it 'abilities', 'cases', 'nodes' or a limit");
  if (entry.has("memory") && !has_limit)
    entry.reject("memory", "'memory' says what a limit is for, and there is none");
  return requirement;
}

// No other placement has these cases.
bool is_across_nodes(const std::string& pattern) {
  return lower_case(pattern).starts_with("fabric/nodes");
}

// One requirement on one configuration.
class Examiner {
 public:
  Examiner(const Requirement& requirement, const ConfigurationResults& results)
      : requirement_(requirement), results_(results) {}

  Strings problems() && {
    const Configuration& configuration = results_.configuration;
    if (!configuration.blocked.empty()) return {"it is blocked: " + first_lines(configuration.blocked, 1)};
    if (configuration.device == "soft")
      problems_.emplace_back("its device is soft, and a model proves nothing of a site");
    for (const std::string& pattern : requirement_.cases) {
      if (configuration.placement == kCrossNode || !is_across_nodes(pattern)) passing(pattern);
    }
    for (const std::string& ability : requirement_.abilities) {
      const std::string kind = ability.substr(0, ability.find('-'));
      ability == kIpc ? check_ipc() : static_cast<void>(passing(fmt::format("pingpong/*/{0}_to_{0}", kind)));
    }
    if (requirement_.nodes) check_nodes();
    if (requirement_.most_latency_us || requirement_.least_bandwidth_mb_s) check_speed();
    return std::move(problems_);
  }

 private:
  std::vector<const CaseResult*> matching(const std::string& pattern) const {
    std::vector<const CaseResult*> found;
    for (const SuiteResults& suite : results_.suites) {
      for (const CaseResult& result : suite.cases) {
        if (glob_matches(pattern, result.name)) found.push_back(&result);
      }
    }
    return found;
  }

  // Anything else that matches is a problem, and so is a launch that failed around them.
  std::vector<const CaseResult*> passing(const std::string& pattern) {
    std::vector<const CaseResult*> cases = matching(pattern);
    if (cases.empty()) add("no case of this run matches " + pattern);
    for (const CaseResult* launch :
         cases.empty() ? cases : matching(pattern.substr(0, pattern.find('/')) + "/launch")) {
      if (std::ranges::count(cases, launch) == 0) cases.push_back(launch);
    }
    const auto passed = [](const CaseResult* result) { return result->verdict == Verdict::pass; };
    const auto other = std::ranges::find_if_not(cases, passed);
    const CaseResult* first = other != cases.end() ? *other : nullptr;
    if (const std::size_t others = std::erase_if(cases, std::not_fn(passed)); first != nullptr) {
      add(fmt::format("{} ({}){} did not pass: {}", first->name, name(first->verdict),
                      others > 1 ? fmt::format(" and {} more", others - 1) : "",
                      first_lines(first->detail, 4)));
    }
    return cases;
  }

  static std::optional<double> metric(const CaseResult& result, const std::string& key) {
    return result.metrics.contains(key) ? std::optional(result.metrics.at(key)) : std::nullopt;
  }

  void check_ipc() {
    if (results_.configuration.placement == kCrossNode) return;
    for (const CaseResult* result : passing(kDirectCase)) {
      const double ratio = metric(*result, "speed_over_staging").value_or(0);
      if (result->traffic.path() != kIpc && ratio < kFasterThanStaging)
        add(fmt::format("nothing shows IPC: a message goes at {:.2f} times the speed of a copy to the host",
                        ratio));
    }
  }

  void check_nodes() {
    double most = 0;
    for (const CaseResult* result : matching("fabric/nodes/*")) {
      if (result->verdict != Verdict::unsupported) passing(result->name);
      most = std::max(most, metric(*result, "ends").value_or(0));
    }
    if (most < *requirement_.nodes)
      add(fmt::format("the suite fabric tested {} nodes, not {}", most, *requirement_.nodes));
  }

  void check_speed() {
    const std::string pair = fmt::format("{0}_to_{0}", requirement_.memory);
    for (const CaseResult* result : passing("pingpong/speed/" + pair)) check_limits(*result, "");
    const bool crosses = results_.configuration.placement == kCrossNode;
    for (const CaseResult* result : matching((crosses ? "fabric/nodes/" : "fabric/gpus/") + pair))
      check_limits(*result, "worst_");
  }

  void check_limits(const CaseResult& result, const std::string& prefix) {
    const auto latency = metric(result, prefix + "latency_us");
    const auto bandwidth = metric(result, prefix + "bandwidth_mb_s");
    if (!latency || !bandwidth) return add(result.name + " measured no speed");
    const char* whose = prefix.empty() ? "" : "the worst link of ";
    if (const auto most = requirement_.most_latency_us; most && *latency > *most)
      add(fmt::format("{}{} takes {:.4g} us, and the limit is {:g}", whose, result.name, *latency, *most));
    if (const auto least = requirement_.least_bandwidth_mb_s; least && *bandwidth < *least)
      add(fmt::format("{}{} carries {:.5g} MB/s, and the limit is {:g}", whose, result.name, *bandwidth,
                      *least));
  }

  void add(const std::string& problem) {
    if (!contains(problems_, problem)) problems_.push_back(problem);
  }

  const Requirement& requirement_;
  const ConfigurationResults& results_;
  Strings problems_;
};

bool applies(const Requirement& requirement, const Configuration& configuration) {
  if (requirement.nodes && configuration.placement != kCrossNode) return false;
  if (!requirement.placements.empty() && !contains(requirement.placements, configuration.placement))
    return false;
  if (requirement.configurations.empty()) return configuration.has_mpi();
  return any_glob_matches(requirement.configurations, configuration.id) ||
         any_glob_matches(requirement.configurations, configuration.stack);
}

// Whatever it names has to have been run.
Strings gaps(const Requirement& requirement, const std::vector<const Configuration*>& chosen) {
  if (chosen.empty()) return {"no configuration of this run is one that it is about"};
  Strings problems;
  for (const std::string& pattern : requirement.configurations) {
    if (std::ranges::none_of(chosen, [&](const Configuration* c) {
          return glob_matches(pattern, c->id) || glob_matches(pattern, c->stack);
        }))
      problems.push_back("no configuration of this run matches " + pattern);
  }
  for (const std::string& placement : requirement.placements) {
    if (std::ranges::count(chosen, placement, &Configuration::placement) == 0)
      problems.push_back("nothing ran in the placement " + placement);
  }
  if (std::ranges::any_of(requirement.cases, is_across_nodes) &&
      std::ranges::count(chosen, kCrossNode, &Configuration::placement) == 0)
    problems.emplace_back("fabric/nodes is across nodes, and nothing ran there");
  if (contains(requirement.abilities, kIpc) &&
      std::ranges::all_of(chosen, [](const Configuration* c) { return c->placement == kCrossNode; }))
    problems.emplace_back("IPC is within a node, and nothing ran there");
  return problems;
}

Judgement judge(const Requirement& requirement, const Results& results) {
  std::vector<const Configuration*> chosen;
  Strings problems;
  for (const ConfigurationResults& each : results.configurations) {
    if (!applies(requirement, each.configuration)) continue;
    chosen.push_back(&each.configuration);
    for (const std::string& problem : Examiner(requirement, each).problems())
      problems.push_back(each.configuration.id + ": " + problem);
  }
  append(problems, gaps(requirement, chosen));
  if (problems.empty())
    return {requirement.name, true,
            fmt::format("on {} configuration{}", chosen.size(), chosen.size() == 1 ? "" : "s")};
  if (const std::size_t count = problems.size(); count > kMostProblemsShown) {
    problems.resize(kMostProblemsShown);
    problems.push_back(fmt::format("and {} more", count - kMostProblemsShown));
  }
  return {requirement.name, false, printable(join(problems, "\n"))};
}

}  // namespace

std::vector<Requirement> read_acceptance(const fs::path& file) {
  const TomlTable root = TomlTable::load(file);
  root.allow_only({"require"});
  std::vector<Requirement> requirements;
  for (const TomlTable& entry : root.tables("require")) requirements.push_back(read_requirement(entry));
  if (requirements.empty()) root.reject("require", "the file has no [[require]]");
  return requirements;
}

std::vector<Judgement> judge_acceptance(const std::vector<Requirement>& requirements,
                                        const Results& results) {
  std::vector<Judgement> judgements;
  judgements.reserve(requirements.size());
  for (const Requirement& requirement : requirements) judgements.push_back(judge(requirement, results));
  return judgements;
}

}  // namespace gamut
