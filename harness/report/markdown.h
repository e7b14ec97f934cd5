// Markdown in which users' text stays text.
#pragma once

#include "harness/report/columns.h"

namespace gamut {

// On one line.
std::string markdown_text(std::string_view text);
std::string markdown_block(std::string_view text);
// The first row is the heading.
std::string markdown_table(const Rows& rows);

}  // namespace gamut
