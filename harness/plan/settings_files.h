#pragma once

#include "harness/stacks/stack.h"

namespace gamut {

// The files from which a probed configuration's libraries and launcher may read settings. Sorted.
Strings settings_files(const Configuration& configuration, const Stack& stack, const Knowledge& knowledge);

}  // namespace gamut
