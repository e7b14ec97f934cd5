#pragma once

#include <optional>
#include <string_view>

namespace gamut {

// The first line of a TOML text on which lists, inline tables and dotted keys together nest deeper than
// `limit`, if there is one. The parser recurses once for each level, and bounds only some of them.
std::optional<std::size_t> line_nested_beyond(std::string_view text, std::size_t limit);

}  // namespace gamut
