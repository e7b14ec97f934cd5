#pragma once

#include "harness/data_files/gpu_kind.h"
#include "harness/model/plan.h"

namespace gamut {

struct DeviceFile {
  const GpuKind* kind;
  std::string path;
};

// Launches a shell in the place of one rank, since a rank may be on another node or in a container. Throws
// SetupError if that shell does not report, so that silence is never taken for "no GPU".
std::optional<DeviceFile> find_device_file(LaunchRecipe recipe, const std::vector<GpuKind>& kinds,
                                           const Limits& limits);

}  // namespace gamut
