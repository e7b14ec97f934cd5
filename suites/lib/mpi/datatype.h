// Builds the MPI's own datatype from a TypeTree.
#pragma once

#include "suites/lib/mpi/owned.h"
#include "suites/lib/reference/type_tree.h"

namespace gamut {

using Datatype = Owned<MPI_Datatype>;

// The result is committed. Its inner types have been freed already, which the standard allows.
Datatype make_datatype(const TypeTree& tree);

}  // namespace gamut
