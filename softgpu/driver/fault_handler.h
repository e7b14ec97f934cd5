#pragma once

namespace softgpu {

// Puts softgpu's SIGSEGV handler first, so that a host access to device memory is reported as that. MPIs
// install handlers of their own at any time, so each device allocation calls this again. Other faults go to
// the handler that was displaced.
void arm_fault_handler();

}  // namespace softgpu
