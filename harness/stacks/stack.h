#pragma once

#include "harness/matrix/matrix.h"
#include "harness/support/errors.h"

namespace gamut {

// An MPI installation that has been found and asked about itself. Nothing has been launched.
struct Stack {
  fs::path prefix;  // empty for one that a wrapper or modules led to
  fs::path mpicxx;
  fs::path mpirun;          // empty for one that only a batch system can start
  Environment environment;  // what its programs need
  Environment compile_environment;
  Strings modules;  // all that are loaded for it, if the matrix names any
  // Where `mpicxx` is a plain compiler, what a wrapper would add.
  Strings compile_flags;
  Strings link_flags;
  std::string interface;  // mpi.h as its compiler sees it
  const MpiFamily* family = nullptr;
  std::string info;  // what its info command printed
  std::string version;
  std::optional<bool> built_with_cuda;
  std::string launcher_version;

  // `environment`, with the matrix's LD_LIBRARY_PATH.
  Environment loader_environment(const StackSpec& spec) const;
  // It was built with CUDA, and its settings turn CUDA off.
  bool has_cuda_off() const;
  bool offers(const Transport& transport) const;
  // The names of those that it offers, and that this node has the hardware for.
  Strings transports(const Knowledge& knowledge) const;
};

// In a folder of prebuilt suites, what stands in for a compiler wrapper: the stack's `interface`.
constexpr const char* kInterfaceFile = "mpi.ii";

// An optional stack is not on this machine.
class AbsentStack : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What a program prints for --version.
std::string version_text(const fs::path& program, const Environment& environment);

// Installs it first if it comes from conda-forge. Throws SetupError or AbsentStack.
Stack find_stack(const StackSpec& spec, const Knowledge& knowledge, const Installation& installation);

}  // namespace gamut
