// A trigger describes the operations that set off a known defect. docs/generated.md gives its syntax.
#pragma once

#include "suites/lib/program/features.h"

namespace gamut::program {

struct Trigger {
  std::string defect;
  std::vector<Names> terms{};  // Each term has to hold, and holds if any of its patterns does.

  bool matches(const Features& features) const;
};

// Commas part the terms, and bars the patterns of a term.
std::vector<Names> terms_of(const std::string& text);

struct Triggers {
  std::vector<Trigger> avoided;  // Their operations are taken out.
  std::vector<Trigger> tried;    // Their operations run, and a failure in one has to be explained.
};

// Reads the value of protocol::kTriggers.
Triggers read_triggers(const std::string& text);
Triggers triggers_from_environment();

struct Steered {
  Program program;
  Names defects;  // Each operation that was taken out has an entry here.
};

// Takes out the operations that match any of the triggers.
Steered steer_around(const std::vector<Trigger>& triggers, const Program& program);

}  // namespace gamut::program
