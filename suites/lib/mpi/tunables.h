// The settings of the MPI and of UCX, as this process has them.
#pragma once

#include <map>
#include <string>

namespace gamut {

struct Tunable {
  std::string value;
  std::string choices{};  // These are the values that have names, as in "0=ignore,1=ring".
  std::string description{};
};

// Returns the tunables that match the globs in this variable of the environment, by name. This call is
// collective over MPI_COMM_WORLD, and needs MPI_Init to have been called.
std::map<std::string, Tunable> tunables_named_in(const char* variable);

}  // namespace gamut
