#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

struct LoadedModules {
  Environment environment;  // the variables that loading them changes
  Strings names;            // with their versions, and with those that they or the shell have loaded
};

// Under Lmod or Environment Modules. Throws SetupError.
LoadedModules load_modules(const std::vector<Word>& modules);

}  // namespace gamut
