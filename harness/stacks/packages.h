#pragma once

#include "harness/support/files.h"

namespace gamut {

// Returns the package builds that a stack is made of, such as openmpi-5.0.8-h2fe1745_110. From conda they are
// its MPI, UCX, libfabric, CUDA and HDF5. From dpkg or rpm, it is the owner of `libmpi`.
Strings package_builds(const fs::path& prefix, const fs::path& libmpi);

}  // namespace gamut
