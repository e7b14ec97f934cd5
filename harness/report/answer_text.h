#pragma once

#include "harness/report/answer.h"

namespace gamut {

// For a terminal of 120 columns. A brief one shortens its lists.
enum class Length { brief, whole };
std::string answer_text(const Answer& answer, Length length);

std::string answer_markdown(const Answer& answer);

}  // namespace gamut
