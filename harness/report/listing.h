#pragma once

#include "harness/model/plan.h"

namespace gamut {

// Returns a text such as "openmpi 5.0.8, ucx 1.20.1".
std::string stack_summary(const Configuration& configuration);

std::string plan_listing(const Plan& plan, bool with_cases);

std::string loaded_versions(const Configuration& configuration);
std::string claims_of(const Configuration& configuration);

}  // namespace gamut
