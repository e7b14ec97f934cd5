#pragma once

#include "harness/record/results.h"

namespace gamut {

// A sentence about the cases that --exclude and the matrix's `exclude` took out, if there are any.
std::optional<std::string> exclusion_notice(const Results& results);

}  // namespace gamut
