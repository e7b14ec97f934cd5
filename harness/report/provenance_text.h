#pragma once

#include "harness/record/results.h"

namespace gamut {

// For table.txt. It ends in a blank line.
std::string provenance_text(const Results& results);
std::string provenance_markdown(const Results& results);

}  // namespace gamut
