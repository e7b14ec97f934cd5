// From a launcher's name and a transport's to the recipe that starts a stack's ranks.
#pragma once

#include "harness/stacks/stack.h"

namespace gamut {

struct FoundLauncher {
  const Launcher* kind;
  fs::path program;
};

// Throws SetupError.
FoundLauncher find_launcher(const std::string& name, const Stack& stack, const StackSpec& spec,
                            const Matrix& matrix);

// With neither the stack's switches nor its GPUs. Throws SetupError.
LaunchRecipe launch_recipe(const FoundLauncher& launcher, const Stack& stack, const Matrix& matrix,
                           const std::string& placement, const std::string& device);

// Sets the configuration's switches, in its recipe too, and returns the transport that they force. Throws
// SetupError.
const Transport& choose_transport(Configuration& configuration, const Stack& stack, const StackSpec& spec,
                                  const Knowledge& knowledge, const Installation& installation);

// After the probe, which has confirmed the transport: loosens the switches that would break an ordinary
// program.
void admit_programs(Configuration& configuration, const Transport& transport, const StackSpec& spec);

}  // namespace gamut
