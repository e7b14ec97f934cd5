#include "harness/plan/swept_settings.h"

#include <set>

namespace gamut {
namespace {

// A smaller limit is a switch or a count. Messages around a larger one would make each case slow.
constexpr std::uint64_t kSmallestLimit = 16;
constexpr std::uint64_t kLargestLimit = std::uint64_t{4} << 20;

struct Assignment {
  std::string tunable;
  std::string value;
};

bool is_in_scope(const SweepScope& scope, const Configuration& configuration) {
  const auto allows = [](const Strings& globs, const std::string& value) {
    return globs.empty() || any_glob_matches(globs, value);
  };
  return (scope.mpi.empty() || scope.mpi == configuration.mpi) &&
         allows(scope.transports, configuration.transport) &&
         allows(scope.launchers, configuration.launcher) &&
         allows(scope.devices, name(configuration.device)) &&
         (scope.nodes != SweptNodes::local || !configuration.launch.recipe.is_remote) &&
         (scope.nodes != SweptNodes::several || configuration.crosses_nodes());
}

Strings values_of(const Tunable& tunable, const SweepRule& rule) {
  Strings values;
  if (rule.values_in) {
    for (const Strings& groups : rule.values_in->groups_of_all(tunable.description))
      append_new(values, {join(groups, "")});
  } else {
    values = distinct(tunable.choices);
  }
  std::erase_if(values, [&](const std::string& value) {
    return any_glob_matches(rule.skip, value) || (!rule.only.empty() && !any_glob_matches(rule.only, value));
  });
  return values;
}

// A rule that varies no tunable has one setting, with an empty assignment.
std::vector<Assignment> assignments_of(const SweepRule& rule, const Tunables& tunables) {
  if (rule.tunable.empty() && rule.values.empty()) return {{}};
  std::vector<Assignment> all;
  for (const auto& [name, tunable] : tunables) {
    Strings values = rule.values.contains(name) ? rule.values.at(name) : Strings();
    if (glob_matches(rule.tunable, name)) values = values_of(tunable, rule);
    for (const std::string& value : values) all.push_back({name, value});
  }
  return all;
}

// What the star of the rule's glob stands for is the name of a call, such as "iallreduce".
Strings calls_of(const SweepRule& rule, const std::string& tunable) {
  const std::size_t star = rule.tunable.find('*');
  if (star == std::string::npos) return rule.calls;
  const std::string call = lower_case(tunable.substr(star, tunable.size() + 1 - rule.tunable.size()));
  const std::string persistent = call.starts_with('i') ? call.substr(1) + "_init" : call;
  Strings calls;
  for (const std::string& glob : rule.calls)
    calls.push_back(replaced(replaced(glob, "{call}", call), "{persistent}", persistent));
  return calls;
}

// A value may list several sizes, as UCX's "host:512K,cuda:4M" does.
std::set<std::uint64_t> sizes_in(const std::string& value) {
  static const Regex size(R"(^(?:\w+:)?(\d{1,9})([KM]?)$)");
  std::set<std::uint64_t> sizes;
  for (const std::string& part : split(value, ',')) {
    for (const Strings& groups : size.groups_of_all(part)) {
      const int shift = groups[1] == "M" ? 20 : 10;
      sizes.insert(std::stoull(groups[0]) << (groups[1].empty() ? 0 : shift));
    }
  }
  return sizes;
}

std::string message_limits(const SweptSetting& setting, const Configuration& configuration,
                           const Tunables& tunables, const SweepData& data) {
  Strings globs;
  for (const MessageLimits& limits : data.limits) {
    if (is_in_scope(limits.scope, configuration)) append(globs, limits.tunables);
  }
  std::set<std::uint64_t> sizes;
  for (const auto& [name, tunable] : tunables) {
    if (any_glob_matches(globs, name))
      sizes.merge(sizes_in(setting.readings.contains(name) ? setting.readings.at(name) : tunable.value));
  }
  std::erase_if(sizes, [](std::uint64_t size) { return size < kSmallestLimit || size > kLargestLimit; });
  return join(sizes, ",");
}

// Returns nothing if the stack lacks one of the tunables that the rule sets.
std::optional<SweptSetting> setting_of(const SweepRule& rule, const Assignment& assignment,
                                       const Tunables& tunables, const PlanInputs& inputs) {
  SweptSetting setting{
      &rule,
      replaced(replaced(rule.name, "{tunable}", assignment.tunable), "{value}", assignment.value),
      {},
      rule.expected,
      calls_of(rule, assignment.tunable)};
  for (const auto& [name, value] : rule.environment)
    setting.environment[name] = replaced(value, "{data}", (inputs.installation.share / "data").string());
  Environment chosen = rule.with;
  if (!assignment.tunable.empty()) chosen[assignment.tunable] = assignment.value;
  for (const auto& [name, value] : chosen) {
    const auto tunable = tunables.find(name);
    if (tunable == tunables.end()) return std::nullopt;
    setting.environment[tunable->second.variable] = value;
    setting.readings[name] = tunable->second.reading_of(value);
  }
  for (const AlgorithmCondition& condition : inputs.data.sweeps.conditions) {
    if (any_glob_matches(condition.settings, setting.name)) setting.conditions.push_back(&condition);
  }
  if (std::ranges::none_of(setting.conditions, &AlgorithmCondition::falls_back))
    setting.environment = merged(setting.environment, rule.strict_environment);
  return setting;
}

}  // namespace

std::vector<SweptSetting> settings_to_sweep(Sweep sweep, const Configuration& configuration,
                                            const Tunables& tunables, const PlanInputs& inputs) {
  std::vector<SweptSetting> settings;
  std::set<std::string> names;
  for (const SweepRule& rule : inputs.data.sweeps.rules) {
    if (rule.sweep != sweep || !is_in_scope(rule.scope, configuration) || tunables.contains(rule.unless))
      continue;
    for (const Assignment& assignment : assignments_of(rule, tunables)) {
      std::optional<SweptSetting> setting = setting_of(rule, assignment, tunables, inputs);
      if (!setting || !names.insert(lower_case(setting->name)).second) continue;
      if (sweep == Sweep::protocols) {
        const std::string limits = message_limits(*setting, configuration, tunables, inputs.data.sweeps);
        if (!limits.empty()) setting->environment[protocol::kMessageLimits] = limits;
      }
      if (!setting->environment.empty()) settings.push_back(std::move(*setting));
    }
  }
  return settings;
}

}  // namespace gamut
