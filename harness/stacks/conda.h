#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

// The prefix of a conda-forge environment with these specs, installed into `cache` unless it is there
// already. Throws SetupError.
fs::path conda_environment(const std::vector<Word>& specs, const fs::path& cache);
// The same for a package that holds one program of its own name. Returns that program.
fs::path conda_program(const Word& package, const fs::path& cache);

// For "openmpi>=4", it is openmpi.
std::string package_of(const std::string& spec);

// Oldest first, without release candidates. Throws InputError if there are none.
Strings conda_releases(const std::string& package, const fs::path& cache);

// The shared libraries that a package has installed there.
Strings conda_libraries(const fs::path& prefix, const std::string& package);

}  // namespace gamut
