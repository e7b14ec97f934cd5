#pragma once

#include "harness/record/results.h"

namespace gamut {

// For each configuration, which MPI call works on which memory.
std::string calls_table(const Results& results);

}  // namespace gamut
