#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

// The prefix of a conda-forge environment with these specs, installed into `cache` unless it is there
// already. Throws SetupError.
fs::path conda_environment(const std::vector<Word>& specs, const fs::path& cache);

}  // namespace gamut
