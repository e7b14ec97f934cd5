#pragma once

#include "harness/support/terminal.h"

namespace gamut {

// The text comes out on one line.
std::string markdown_text(std::string_view text);
std::string markdown_block(std::string_view text);
std::string markdown_table(const Rows& rows);

}  // namespace gamut
