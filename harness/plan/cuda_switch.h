// Some MPIs are built with CUDA and ship with it off. Gamut turns it on only where it forces a transport.
#pragma once

#include "harness/stacks/stack.h"

namespace gamut {

// The variables by which Gamut turns CUDA on. The transport `default` gets none.
Environment cuda_switches(const Configuration& configuration, const Stack& stack);

// Adds the notices for a stack that has CUDA off.
void note_cuda_off(Configuration& configuration, const Stack& stack, const StackSpec& spec);

// After the probe. An MPI that has CUDA off may still claim to support it, so only the probe's message
// counts.
void rule_out_device_cases(Configuration& configuration, const Stack& stack);

}  // namespace gamut
