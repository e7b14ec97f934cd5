#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace gamut {

using LineSink = std::function<void(std::uint64_t number, const std::string& text)>;

// Passes on each line without its colour codes, and a long line in pieces. "-" is standard input.
void read_log(const std::string& file, const LineSink& sink);

}  // namespace gamut
