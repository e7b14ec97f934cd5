#pragma once

#include "harness/support/text.h"

namespace gamut {

using Rows = std::vector<Strings>;

// A line for each row, all of which are as long as the first.
std::string aligned(const Rows& rows, std::size_t first_numeric_column);

}  // namespace gamut
