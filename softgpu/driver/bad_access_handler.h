#pragma once

namespace softgpu {

// Puts softgpu's SIGSEGV handler first, so that a host access to device memory is reported as such. MPIs
// install their own handlers at any time, so each device allocation calls this again. Any other segmentation
// fault goes to the displaced handler.
void arm_bad_access_handler();

}  // namespace softgpu
