#pragma once

#include <cstdio>
#include <string>

namespace gamut {

// What Gamut is busy with goes to standard error, which leaves standard output to the answer.
inline void announce(const std::string& text) {
  std::fprintf(stderr, "gamut: %s\n", text.c_str());
}

}  // namespace gamut
