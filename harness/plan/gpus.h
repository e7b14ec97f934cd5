// Which device a stack's ranks get, and how they are spread over it.
#pragma once

#include "harness/matrix/matrix.h"

namespace gamut {

struct Gpus {
  std::string device;
  Strings names{};          // as CUDA_VISIBLE_DEVICES takes them
  bool are_shared = false;  // between jobs that run side by side
  std::string missing{};    // why the device that was asked for cannot be had
  fs::path softgpu{};
  Environment soft_settings{};
  std::string unconfirmed{};  // why `auto` could not make sure that the ranks have no real GPU

  // Those that were asked for, or else the usual ones.
  Strings placements(const Matrix& matrix, const std::string& fault) const;

  // Makes as many visible as the configuration's placement calls for. Throws SetupError.
  void give_to(Configuration& configuration, std::size_t most_ranks) const;
  // Throws SetupError if this device may be standing in for a real GPU.
  void check_confirmed() const;
};

// Launches `binary` once, unless the matrix rules a real GPU out.
// `auto` means softgpu only where the ranks see no compute GPU's device file, and never under a batch system.
Gpus find_gpus(const LaunchRecipe& recipe, bool is_batch, const fs::path& binary, const Matrix& matrix,
               const Knowledge& knowledge, const Installation& installation);

// Has each rank take its GPU by the launcher's variable of this name. Throws SetupError.
void bind_ranks(Configuration& configuration);

}  // namespace gamut
