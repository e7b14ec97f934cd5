#pragma once

#include "executor/prelude/thread.h"

namespace softgpu::executor {

// These are the functions through which a translated kernel calls the executor.
extern const kernel_code::Services kServices;

}  // namespace softgpu::executor
