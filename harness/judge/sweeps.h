// A case counts under a swept setting only if the stack really used the setting.
#pragma once

#include "harness/data_files/sweeps.h"
#include "harness/launch/transcript.h"
#include "harness/model/configuration.h"
#include "harness/model/result.h"

namespace gamut {

// A generated case lists under this name the operations that were outside an algorithm's stated conditions.
constexpr const char* kOutsideConditions = "outside-conditions";

// Says which tunable of the rank lacks the value that the configuration gave it, or returns "".
std::string setting_without_effect(const RankFacts& rank, const Configuration& configuration);

// A case becomes `unsupported` if its only failure is that the stack refused a call under the swept setting.
void withdraw_if_refused(CaseResult& result, const Configuration& configuration, const SweepData& data);

}  // namespace gamut
