#pragma once

#include <string>

namespace gamut {

// A report with its verdicts and its outcome in colour, if standard output is a terminal and NO_COLOR is not
// set.
std::string for_terminal(const std::string& report);

}  // namespace gamut
