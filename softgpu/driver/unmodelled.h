#pragma once

#include "softgpu/control.h"

#define SOFTGPU_UNMODELLED(name)                                       \
  extern "C" __attribute__((weak, visibility("default"))) int name() { \
    return softgpuUnmodelled(#name);                                   \
  }
