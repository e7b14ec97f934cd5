// The folder whose bin/nvcc compiles CUDA source for softgpu. docs/toolkit.md describes it.
#pragma once

#include "harness/data_files/installation.h"

namespace gamut {

// Gamut looks for a part that is empty here, and installs it from conda-forge if there is none.
struct ToolkitParts {
  fs::path clang;
  fs::path headers;
};

// Makes the folder in the cache, or brings it up to date. Throws InputError or SetupError.
fs::path prepare_toolkit(ToolkitParts parts, const Installation& installation);

}  // namespace gamut
