// What the command line of `gamut bisect` asks, besides the matrix.
#pragma once

#include "harness/watch/watch.h"

namespace gamut {

inline Strings part_choices() {
  return {"mpi", "library", "kokkos", "hdf5"};
}

struct BisectRequest {
  // What varies: one of these.
  std::string conda;
  Strings prefixes;
  Strings modules;
  std::string git;
  std::string good_environment;
  std::string bad_environment;
  bool is_step = false;

  std::string good;
  std::string bad;
  std::string part = "mpi";  // of the stack, that a prefix or a build stands for
  std::string build;
  bool first_parent = false;

  WatchRequest command;  // the test, unless that is a choice of cases
  std::string symptom;
  double confidence = 0.95;
  unsigned tries = 0;  // for a symptom to show at all; 0 for the default
  bool seeks_fix = false;
  std::string command_line;
};

}  // namespace gamut
