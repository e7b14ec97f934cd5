#pragma once

#include "harness/report/answer.h"

namespace gamut {

// The text fits a terminal of 120 columns. A brief answer shortens its lists.
enum class Length { brief, whole };
std::string answer_text(const Answer& answer, Length length);

std::string answer_markdown(const Answer& answer);

}  // namespace gamut
