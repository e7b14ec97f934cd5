// The user's build command, and the cache of what it installed.
#pragma once

#include <functional>

#include "harness/support/process.h"

namespace gamut {

struct BuildOrder {
  std::string command;  // for sh, which finds the prefix to install into in GAMUT_PREFIX
  Environment environment;
  std::string source;  // names what is built, such as a commit
  bool may_reuse = true;
  std::function<fs::path()> check_out;
};

// The prefix. Throws SetupError if the build fails or installs nothing.
fs::path built_prefix(const BuildOrder& order, const fs::path& cache);

}  // namespace gamut
