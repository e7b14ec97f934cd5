// A rule that names a cause. harness/data/diagnoses.toml explains each field.
#pragma once

#include <functional>

#include "harness/support/toml_table.h"

namespace gamut {

// In the order in which they are shown.
enum class Severity { error, consequence, warning, harmless };
std::string name(Severity severity);

struct WayRound {
  std::string mpi;
  Strings transports;
  Environment environment;
};

struct Diagnosis {
  std::string id;
  Severity severity = Severity::error;
  std::vector<Regex> all_of;
  std::vector<Regex> or_all_of;
  std::vector<Regex> any_of;
  std::vector<Regex> none_of;
  std::vector<Regex> explains;
  Strings follows;
  Strings rivals;
  std::string cause;
  std::string confirm;
  std::string fix;
  std::string source;
  Strings assumed_rules;
  std::vector<WayRound> ways_round;
  Strings matches;
  Strings does_not_match;

  // The patterns by which it applies; none if it does not.
  std::vector<const Regex*> grounds(const std::function<bool(const Regex&)>& is_found) const;
  // Whether it is the consequence of one of these errors.
  bool follows_any(const Strings& ids) const;
};

Diagnosis read_diagnosis(const TomlTable& entry);

}  // namespace gamut
