#pragma once

#include "suites/support/case.h"

namespace gamut {

// Whether every rank can have `bytes` of its kind of memory, and the MPI `staged` more on the host. If not,
// the case is `unsupported`, and says what is short. It takes all ranks to share one node and one GPU.
bool has_room(Case& c, MemoryPair memory, std::size_t bytes, std::size_t staged = 0);

}  // namespace gamut
