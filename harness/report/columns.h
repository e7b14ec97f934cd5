#pragma once

#include "harness/support/text.h"

namespace gamut {

using Rows = std::vector<Strings>;

// "1 case", "2 cases"
std::string counted(std::size_t count, const std::string& noun);

// "a, b and 7 more"
std::string some_of(Strings names, std::size_t most_shown);

// An indented label, and each line of `text` beside it.
std::string field(std::string_view label, const std::string& text);

// A line for each row, all of which are as long as the first.
std::string aligned(const Rows& rows, std::size_t first_numeric_column);

}  // namespace gamut
