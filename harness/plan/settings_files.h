#pragma once

#include "harness/stacks/stack.h"

namespace gamut {

Strings settings_files(const LaunchRecipe& launch, const ProbeFacts& facts, const Stack& stack,
                       const DataFiles& data);

}  // namespace gamut
