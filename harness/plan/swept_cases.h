#pragma once

#include "harness/plan/swept_settings.h"

namespace gamut {

// Returns those of a configuration's cases that the setting affects. A case that is outside the stated
// conditions of the setting's algorithm is withheld.
std::vector<PlannedCase> cases_under(const SweptSetting& setting, const std::vector<PlannedCase>& cases,
                                     const Configuration& configuration, const SweepData& data);

}  // namespace gamut
