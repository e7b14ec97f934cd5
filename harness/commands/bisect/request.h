#pragma once

#include "harness/launch/program_launch.h"

namespace gamut {

inline Strings part_choices() {
  return {"mpi", "library", "kokkos", "hdf5"};
}

struct BisectRequest {
  std::string conda;
  Strings prefixes;
  Strings modules;
  std::string git;
  std::string good_environment;
  std::string bad_environment;
  bool is_step = false;

  std::string good;
  std::string bad;
  std::string part = "mpi";  // A prefix or a build is this part of the stack.
  std::string build;
  bool first_parent = false;

  WatchRequest command;  // This is the test, unless the user chose cases.
  std::string symptom;
  double confidence = 0.95;
  unsigned tries = 0;  // The symptom gets this many runs to show. 0 means the default.
  bool seeks_fix = false;
  std::string command_line;
};

}  // namespace gamut
