#pragma once

#include "harness/support/text.h"

namespace gamut {

using Rows = std::vector<Strings>;

// An indented label, and each line of `text` beside it.
std::string field(std::string_view label, const std::string& text);

// A line for each row, all of which are as long as the first.
std::string aligned(const Rows& rows, std::size_t first_numeric_column);

}  // namespace gamut
