// Runs a kernel's own code when its turn in a stream has come.
#pragma once

#include "driver/state.h"

namespace softgpu {

// Returns the work that runs the launch.
Work kernel_work(const Call& call, CUcontext context, executor::Kernel& kernel, executor::Launch launch);

}  // namespace softgpu
