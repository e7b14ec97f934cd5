// The programs of results/reproducers are written by hand, for the cases that no generated program resembles.
#pragma once

#include "suites/lib/program/tool/c_source.h"

namespace gamut::program {

// Rewrites the macros GPU, ALLOCATE and RELEASE, if the source has them. Rank 0 gets the memory `from`.
std::string adapted_source(const std::string& source, Memory from, Memory to, const PrintOptions& options);

}  // namespace gamut::program
