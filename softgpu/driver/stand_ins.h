// Host functions that run in the place of kernels.
#pragma once

#include "driver/state.h"

namespace softgpu {

// Returns the work that runs the stand-in. It copies the launch's arguments.
Work stand_in_work(const StandIn& stand_in, const SoftgpuLaunchCall& launch, RunningStandIn running);

}  // namespace softgpu
