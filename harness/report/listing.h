#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// "openmpi 5.0.8, ucx 1.20.1"
std::string stack_summary(const Configuration& configuration);

// What the plan would run, with each launch line.
std::string plan_listing(const Plan& plan, bool with_cases);

std::string loaded_versions(const Configuration& configuration);
std::string claims_of(const Configuration& configuration);

}  // namespace gamut
