#pragma once

#include "suites/support/catalog.h"
#include "suites/support/world.h"

namespace gamut {

// The body of every suite's main. It takes GoogleTest's flags, and:
//   --gamut-list        print each case's rank count and name, without starting MPI
//   --gamut-cases=FILE  run the cases that FILE names, one a line
int run_suite(int argc, char** argv, const Catalog& catalog, World& world);

}  // namespace gamut
