#pragma once

#include "harness/matrix/matrix.h"

namespace gamut {

// Gives each stack the entry's `env`. Each list of values there repeats the stacks once for each value.
std::vector<StackSpec> multiply_by_env(std::vector<StackSpec> stacks, const TomlTable& entry);

}  // namespace gamut
