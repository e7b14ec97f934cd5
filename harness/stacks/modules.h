#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

// The variables that loading these modules changes, under Lmod or Environment Modules. Throws SetupError.
Environment module_environment(const std::vector<Word>& modules);

}  // namespace gamut
