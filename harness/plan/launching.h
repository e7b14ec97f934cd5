#pragma once

#include "harness/plan/inputs.h"
#include "harness/stacks/stack.h"

namespace gamut {

struct FoundLauncher {
  const Launcher* kind;
  fs::path program;
};

FoundLauncher find_launcher(const std::string& name, const Stack& stack, const StackSpec& spec,
                            const Matrix& matrix);

// The recipe has neither the stack's switches nor its GPUs. Throws SetupError.
LaunchRecipe launch_recipe(const FoundLauncher& launcher, const Stack& stack, const Matrix& matrix,
                           Placement placement, Device device);

// Returns the entry of the data files that serves for this transport. Throws SetupError.
const Transport& find_transport(const std::string& name, bool is_remote, const Stack& stack,
                                const StackSpec& spec, const DataFiles& data);

// Returns the launch with these variables on top of its switches.
LaunchSetup with_switches(LaunchSetup launch, const Environment& switches);

// Returns the launch with the switches that force the transport, and with the user's. Throws SetupError.
LaunchSetup with_transport(LaunchSetup launch, const Transport& transport, const Identity& identity,
                           const Stack& stack, const StackSpec& spec, const PlanInputs& inputs);

// Returns the variables by which Gamut turns CUDA on. The transport `default` gets none.
Environment cuda_switches(const Identity& identity, const Stack& stack);

// Returns the facts with what the user has to know of a stack that has CUDA off.
ProbeFacts with_cuda_notices(ProbeFacts facts, const Identity& identity, const LaunchRecipe& recipe,
                             const Stack& stack, const StackSpec& spec);

}  // namespace gamut
