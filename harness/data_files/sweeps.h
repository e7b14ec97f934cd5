// What a sweep sets, and which cases each setting is for. harness/data/sweeps.toml explains each member.
#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

enum class Sweep { algorithms, protocols };
constexpr auto enum_names(Sweep /*unused*/) {
  return std::array{"algorithms", "protocols"};
}

// Where a launch's ranks are.
enum class SweptNodes { any, local, several };
constexpr auto enum_names(SweptNodes /*unused*/) {
  return std::array{"any", "local", "several"};
}

// The configurations that an entry holds on. An empty member allows any.
struct SweepScope {
  std::string mpi;
  Strings transports;
  Strings launchers;
  Strings devices;
  SweptNodes nodes = SweptNodes::any;
};

// Tunables that are named and set in the same way.
struct TunableFamily {
  Strings names;
  std::string prefix;
  std::optional<Regex> choices;
  Environment reading_environment;
};

// A property of the calls that a case makes.
struct CallShape {
  std::string name;
  std::string words;
  Strings calls;
  bool needs_device_memory = false;
  std::optional<Regex> ranks;
  bool fills_nodes = false;
  Strings met_by;
  Strings broken_by;
  Strings varies_in;
  std::string outside;
};

struct SweepRule {
  Sweep sweep = Sweep::algorithms;
  SweepScope scope;
  std::string name;
  std::string tunable;
  std::optional<Regex> values_in;
  Strings only;
  Strings skip;
  std::string unless;
  std::map<std::string, Strings> values;
  Environment with;
  Environment expected;
  Environment environment;
  Environment strict_environment;
  Environment confirm_environment;
  std::vector<Regex> confirmed_by;
  Strings calls;
  Strings affects;
};

// An algorithm's own description or source says that it is only for calls of these shapes.
struct AlgorithmCondition {
  Strings settings;
  Strings needs;
  bool falls_back = false;
};

// With this message, a stack says that it cannot serve a call under one of these settings.
struct SettingRefusal {
  Strings settings;
  Regex says;
};

struct MessageLimits {
  SweepScope scope;
  Strings tunables;
};

struct SweepData {
  std::vector<TunableFamily> families;
  std::vector<CallShape> shapes;
  std::vector<SweepRule> rules;
  std::vector<AlgorithmCondition> conditions;
  std::vector<MessageLimits> limits;
  std::vector<SettingRefusal> refusals;

  // The entries of a later file come first.
  void add(const TomlTable& table);

  const CallShape& shape(const std::string& name) const {
    return *std::ranges::find(shapes, name, &CallShape::name);
  }
};

}  // namespace gamut
