#pragma once

#include "harness/plan/inputs.h"

namespace gamut {

// A variable by which the stack can be tuned, as a rank of one configuration has it.
struct Tunable {
  struct Choice {
    std::string name;
    std::string number;
  };

  std::string variable;  // This variable of the environment sets it.
  std::string value;
  std::vector<Choice> choices{};
  std::string description{};

  // Returns what a rank reads back once the tunable has been set to `chosen`.
  std::string reading_of(const std::string& chosen) const {
    const auto choice = std::ranges::find(choices, chosen, &Choice::name);
    return choice != choices.end() ? choice->number : chosen;
  }
};

using Tunables = std::map<std::string, Tunable>;

// Launches two ranks of the probe, which list the stack's tunables. Throws SetupError.
Tunables ask_for_tunables(const Configuration& configuration, const fs::path& probe,
                          const PlanInputs& inputs);

}  // namespace gamut
