#pragma once

#include "harness/plan/swept_settings.h"

namespace gamut {

// Returns those of a configuration's cases that the setting affects. A case that is outside the stated
// conditions of the setting's algorithm is withheld.
std::vector<PlannedCase> cases_under(const SweptSetting& setting, const std::vector<PlannedCase>& cases,
                                     const Configuration& configuration, const SweepData& data);

// Returns the triggers that take out of a generated program what the setting's algorithm cannot serve.
std::string operations_to_avoid(const SweptSetting& setting, const SweepData& data);

// A known defect always ends this case early, so every setting would only pay for the same failure again.
bool is_always_stopped(const PlannedCase& planned, const Configuration& unswept);

}  // namespace gamut
