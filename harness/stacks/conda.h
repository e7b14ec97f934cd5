#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

// Returns the prefix of an environment with these specs, which is installed if need be. Throws SetupError.
fs::path conda_packages(const std::vector<Word>& specs, const fs::path& cache);
// Does the same for an MPI, which asks more of the cache's path.
fs::path conda_environment(const std::vector<Word>& specs, const fs::path& cache);
fs::path conda_program(const Word& package, const fs::path& cache);

// The package of "openmpi>=4" is openmpi.
std::string package_of(const std::string& spec);

// The oldest release comes first, and release candidates are left out. Throws InputError if there are none.
Strings conda_releases(const std::string& package, const fs::path& cache);

Strings conda_libraries(const fs::path& prefix, const std::string& package);

}  // namespace gamut
