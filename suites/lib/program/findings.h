// The sentence in which a rank reports a failed check of a script, and the way back from it to the check.
#pragma once

#include <optional>
#include <sstream>

#include "suites/lib/program/contents.h"

namespace gamut::program {

// Says where a program went wrong.
struct Witness {
  int rank = 0;
  std::string name;  // This is a buffer, a variable or a member of a status.
  long cell = 0;
};

inline std::string wrong_contents_text(const std::string& buffer, const WrongCells& wrong, long cells) {
  return buffer + "[" + std::to_string(wrong.first) + "] is " + wrong.found + ", not " + wrong.expected +
         "; " + std::to_string(wrong.count) + " of " + std::to_string(cells) + " elements are wrong";
}

inline std::string wrong_value_text(const std::string& name, long found, long expected) {
  return name + " is " + std::to_string(found) + ", not " + std::to_string(expected);
}

inline std::optional<Witness> witness_in(const std::string& text, int rank) {
  const std::size_t end = text.find_first_of("[ ");
  if (end == std::string::npos || text.find(", not ") == std::string::npos) return std::nullopt;
  Witness witness{rank, text.substr(0, end)};
  if (text[end] == '[') std::istringstream(text.substr(end + 1)) >> witness.cell;
  return witness;
}

}  // namespace gamut::program
