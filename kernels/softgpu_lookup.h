#pragma once

#include <dlfcn.h>

#include "softgpu/control.h"

// One of softgpu's own functions, or null where softgpu is not the driver.
#define GAMUT_SOFTGPU(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_DEFAULT, #function))
