#pragma once

#include <functional>

#include "harness/support/process.h"

namespace gamut {

struct BuildOrder {
  std::string command;  // The shell runs it, with the prefix to install into in GAMUT_PREFIX.
  Environment environment;
  std::string source;  // This names what is built, such as a commit.
  bool may_reuse = true;
  std::function<fs::path()> check_out;
};

// Builds unless the cache has the result. Throws SetupError if the build fails or installs nothing.
fs::path built_prefix(const BuildOrder& order, const fs::path& cache);

}  // namespace gamut
