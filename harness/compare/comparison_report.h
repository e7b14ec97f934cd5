#pragma once

#include "harness/compare/compare.h"

namespace gamut {

std::string comparison_summary(const Comparison& comparison);

std::string comparison_text(const Comparison& comparison);
std::string comparison_markdown(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace gamut
