// From a point of the matrix to a configuration that has been probed.
#pragma once

#include "harness/plan/gpus.h"
#include "harness/plan/points.h"
#include "harness/plan/prepared.h"

namespace gamut {

// Returns the GPUs that a stack's ranks get under this launcher.
Gpus gpus_under(const std::string& launcher, const StackSpec& spec, const Prepared& prepared,
                const PlanInputs& inputs);

// Sets up the launch of one point, and probes it. If either fails, the configuration is blocked.
Configuration configure(const MatrixPoint& point, const Gpus& gpus, const StackSpec& spec,
                        const Prepared& prepared, const PlanInputs& inputs);

Configuration configure_driver_suite(const PlanInputs& inputs);

}  // namespace gamut
