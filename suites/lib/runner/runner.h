#pragma once

#include "suites/lib/runner/world.h"
#include "suites/support/catalog.h"

namespace gamut {

// The body of every suite's main. It takes GoogleTest's flags, and:
//   --gamut-list          print a line about each case, without starting MPI
//   --gamut-level=LEVEL   run only the cases of smoke or standard
//   --gamut-cases=FILE    run the cases that FILE names, one a line
//   --gamut-numbers=LIST  run those on these lines of that list, as in 1-20,35
//   --gamut-verify=CASE   check the file that a case has left in this folder, without starting MPI
int run_suite(int argc, char** argv, const Catalog& catalog, World& world);

}  // namespace gamut
