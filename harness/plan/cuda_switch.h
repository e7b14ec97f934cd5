// Some MPIs are built with CUDA and ship with it off. Gamut turns it on only where it forces a transport.
#pragma once

#include "harness/stacks/stack.h"

namespace gamut {

// Returns the variables by which Gamut turns CUDA on. The transport `default` gets none.
Environment cuda_switches(const Identity& identity, const Stack& stack);

// Returns the facts with what the user has to know of a stack that has CUDA off.
ProbeFacts with_cuda_notices(ProbeFacts facts, const Identity& identity, const LaunchRecipe& recipe,
                             const Stack& stack, const StackSpec& spec);

}  // namespace gamut
