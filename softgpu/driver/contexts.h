// The beginning of the driver, and the beginning and the end of a context.
#pragma once

#include "driver/state.h"

namespace softgpu {

// What cuInit does.
CUresult initialize();

// Does nothing to one that is alive.
void activate(const Call& call, CUcontext context);

// Finishes its work, and frees all that belongs to it.
void tear_down(const Call& call, CUcontext context);

bool can_access_peer(const Call& call, int device, int peer);

}  // namespace softgpu
