#pragma once

#include "suites/support/case.h"

namespace gamut {

// Says whether every rank can have `bytes` of its kind of memory, and the MPI `staged` bytes more on the
// host. If not, it marks the case `unsupported` and names what is short. It assumes that all ranks share one
// node and one GPU.
bool has_room(Case& c, MemoryPair memory, std::size_t bytes, std::size_t staged = 0);

}  // namespace gamut
