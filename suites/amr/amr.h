#pragma once

#include "suites/lib/mpi/halo.h"

namespace gamut {

inline std::string dimensions_name(int dimensions) {
  return std::to_string(dimensions) + "d";
}

void define_output_cases(Catalog& catalog, const std::shared_ptr<References>& references);

// A benchmark: time and memory for each block, at ten times the blocks.
void measure_scaling(Case& c, MemoryPair memory);

}  // namespace gamut
