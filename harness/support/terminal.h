#pragma once

#include <cstdio>
#include <string>
#include "harness/support/text.h"

namespace gamut {

using Rows = std::vector<Strings>;

std::string counted(std::size_t count, const std::string& noun);

// Lists the first names of `total`, and counts the rest.
inline std::string and_more(const Strings& shown, std::size_t total) {
  return join(shown, ", ") + (total > shown.size() ? fmt::format(" and {} more", total - shown.size()) : "");
}

std::string some_of(const auto& names, std::size_t most_shown) {
  const Strings shown(names.begin(), std::next(names.begin(), std::min(names.size(), most_shown)));
  return and_more(shown, names.size());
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
