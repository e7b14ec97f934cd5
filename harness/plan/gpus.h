#pragma once

#include "harness/plan/inputs.h"

namespace gamut {

// The GPUs that a stack's ranks can get.
struct Gpus {
  Device device;
  Strings names{};            // The GPUs are named as the vendor's variable takes them.
  bool are_shared = false;    // Jobs that run side by side share them.
  std::string missing{};      // Why the device that was asked for cannot be had.
  std::string unconfirmed{};  // Why `auto` could not make sure that the ranks have no real GPU.

  // This throws SetupError if the device may be taking the place of a real GPU.
  void check_confirmed() const;
};

// Launches `binary` once, unless the matrix rules a real GPU out. `auto` means softgpu only where the ranks
// see no compute GPU's device file, and never under a batch system.
Gpus find_gpus(const LaunchRecipe& recipe, bool is_batch, const fs::path& binary, const PlanInputs& inputs);

// Returns the launch with as many GPUs in sight as its placement calls for. Throws SetupError.
LaunchSetup with_gpus(LaunchSetup launch, const Identity& identity, const Gpus& gpus, std::size_t most_ranks,
                      const PlanInputs& inputs);

}  // namespace gamut
