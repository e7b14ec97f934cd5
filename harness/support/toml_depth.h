#pragma once

#include <optional>
#include <string_view>

namespace gamut {

// Returns the first line on which lists, inline tables and dotted keys together nest deeper than `limit`. The
// parser recurses once for each level, and bounds only some of them.
std::optional<std::size_t> line_nested_beyond(std::string_view text, std::size_t limit);

}  // namespace gamut
