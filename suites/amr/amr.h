#pragma once

#include "suites/lib/mpi/halo.h"

namespace gamut {

inline std::string dimensions_name(int dimensions) {
  return std::to_string(dimensions) + "d";
}

void define_output_cases(Catalog& catalog, const std::shared_ptr<References>& references);

// This benchmark compares the time and the memory per block when the mesh has ten times the blocks.
void measure_scaling(Case& c, MemoryPair memory);

}  // namespace gamut
