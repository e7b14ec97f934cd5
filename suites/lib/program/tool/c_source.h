// Prints a program as C that needs nothing of Gamut.
#pragma once

#include "suites/lib/program/findings.h"

namespace gamut::program {

struct PrintOptions {
  // Only the check that failed is printed, which keeps the source short. Without one, the last result is
  // checked.
  std::optional<Witness> witness{};
  int seconds = 0;             // The program ends itself after so long, unless this is 0.
  std::string gpu_variable{};  // This variable holds the number of a rank's GPU, if it is set.
  bool starts_cuda_first = true;
};

std::string c_source_of(const Program& program, const PrintOptions& options);

}  // namespace gamut::program
