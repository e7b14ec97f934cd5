// The cases of the suite `generated`, and the program of each.
#pragma once

#include "suites/lib/program/program.h"
#include "suites/support/reach.h"

namespace gamut::program {

struct SampleCase {
  std::string name;
  Names calls;  // They do not depend on the seed.
  bool uses_gpu = false;
  int ranks = 4;
  Level level = Level::standard;
  bool is_mixed = false;  // Otherwise the program covers the pairs of features of one call.
};

std::vector<SampleCase> sample_cases();

struct Seed {
  std::uint64_t of_run = 1;
  unsigned long round = 0;     // A soak counts this up, to get new programs.
  std::vector<long> limits{};  // These are the stack's own, if they are known.
};

// Reads the variables that the harness sets for a launch.
Seed seed_from_environment();

// These sizes in bytes are where Open MPI, MPICH and UCX change their protocol or their algorithm by default.
std::vector<long> usual_limits();

Program generate(const SampleCase& sample, const Seed& seed);

}  // namespace gamut::program
