#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/kernels.h"
#include "kernels/memory.h"

namespace gamut {

// Returns nothing if `span` holds `expected`. Otherwise it says how many bytes are wrong, where, and what
// they look like: never written, zeros, shifted, or another message.
std::optional<std::string> find_mismatch(Span span, Memory memory, const Pattern& expected);

// Spells the first eight bytes, as in "5c 00 ff".
std::string hex_bytes(const std::vector<std::uint8_t>& bytes);

}  // namespace gamut
