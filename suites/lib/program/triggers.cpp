#include "suites/lib/program/triggers.h"

#include <fnmatch.h>

#include <cstdlib>
#include <sstream>

#include "suites/support/protocol.h"

namespace gamut::program {
namespace {

Names parts_of(const std::string& text, char separator) {
  Names parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

bool pattern_holds(const std::string& pattern, const Features& features) {
  if (pattern.rfind('!', 0) == 0) return !pattern_holds(pattern.substr(1), features);
  return std::any_of(features.begin(), features.end(), [&](const std::string& feature) {
    return fnmatch(pattern.c_str(), feature.c_str(), FNM_CASEFOLD) == 0;
  });
}

}  // namespace

bool Trigger::matches(const Features& features) const {
  const auto holds = [&](const std::string& pattern) { return pattern_holds(pattern, features); };
  return std::all_of(terms.begin(), terms.end(),
                     [&](const Names& term) { return std::any_of(term.begin(), term.end(), holds); });
}

std::vector<Names> terms_of(const std::string& text) {
  std::vector<Names> terms;
  for (const std::string& term : parts_of(text, ',')) terms.push_back(parts_of(term, '|'));
  return terms;
}

Triggers read_triggers(const std::string& text) {
  Triggers triggers;
  for (const std::string& entry : parts_of(text, ';')) {
    const Names fields = parts_of(entry, ':');
    if (fields.size() != 3) throw std::runtime_error("'" + entry + "' is no trigger");
    std::vector<Trigger>& list = fields[1] == "avoid" ? triggers.avoided : triggers.tried;
    list.push_back({fields[0], terms_of(fields[2])});
  }
  return triggers;
}

Triggers triggers_from_environment() {
  const char* text = std::getenv(protocol::kTriggers);
  return read_triggers(text != nullptr ? text : "");
}

Steered steer_around(const std::vector<Trigger>& triggers, const Program& program) {
  if (triggers.empty()) return {program, {}};
  Steered steered{{program.ranks, program.margin}, {}};
  for (const Operation& operation : program.operations) {
    const Features features = features_of(operation, program.ranks);
    const auto trigger = std::find_if(triggers.begin(), triggers.end(),
                                      [&](const Trigger& each) { return each.matches(features); });
    if (trigger == triggers.end()) {
      steered.program.operations.push_back(operation);
    } else {
      steered.defects.push_back(trigger->defect);
    }
  }
  return steered;
}

}  // namespace gamut::program
