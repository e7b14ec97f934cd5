#pragma once

#include "harness/compare/compare.h"

namespace gamut {

// One sentence.
std::string comparison_summary(const Comparison& comparison);

// These two put like changes together. The JSON has each one.
std::string comparison_text(const Comparison& comparison);
std::string comparison_markdown(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace gamut
