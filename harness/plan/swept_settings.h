// From the tunables of a stack to the settings that a sweep tries.
#pragma once

#include "harness/plan/tunables.h"

namespace gamut {

struct SweptSetting {
  const SweepRule* rule = nullptr;
  std::string name;
  Environment environment;
  Environment readings;  // Each rank has to report these values of these tunables.
  Strings calls;         // These globs name the calls that the setting affects. With none, any call is.
  std::vector<const AlgorithmCondition*> conditions{};
};

// The settings refer to `inputs.data`.
std::vector<SweptSetting> settings_to_sweep(Sweep sweep, const Configuration& configuration,
                                            const Tunables& tunables, const PlanInputs& inputs);

}  // namespace gamut
