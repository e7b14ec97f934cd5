#pragma once

#include <dlfcn.h>

#include "softgpu/control.h"

// Looks up one of softgpu's own functions. The result is null where softgpu is not the driver.
#define GAMUT_SOFTGPU(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_DEFAULT, #function))
