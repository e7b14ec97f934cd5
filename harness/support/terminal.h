#pragma once

#include <cstdio>
#include <string>
#include "harness/support/text.h"

namespace gamut {

using Rows = std::vector<Strings>;

std::string counted(std::size_t count, const std::string& noun);

std::string some_of(const auto& names, std::size_t most_shown) {
  const Strings shown(names.begin(), std::next(names.begin(), std::min(names.size(), most_shown)));
  const std::size_t more = names.size() - shown.size();
  return join(shown, ", ") + (more != 0 ? fmt::format(" and {} more", more) : "");
}

std::string field(std::string_view label, const std::string& text);

std::string aligned(const Rows& rows, std::size_t first_numeric_column);

// Colours the verdicts of a report, if standard output is a terminal and NO_COLOR is not set.
std::string for_terminal(const std::string& report);

// What Gamut is busy with goes to standard error, which leaves standard output to the answer.
inline void announce(const std::string& text) {
  std::fprintf(stderr, "gamut: %s\n", text.c_str());
}

}  // namespace gamut
