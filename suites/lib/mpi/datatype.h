// From a TypeTree to the MPI's own type.
#pragma once

#include "suites/lib/mpi/owned.h"
#include "suites/lib/reference/type_tree.h"

namespace gamut {

using Datatype = Owned<MPI_Datatype>;

// Committed. The types within it have been freed by then, which the standard allows.
Datatype make_datatype(const TypeTree& tree);

}  // namespace gamut
