// HDF5 and Kokkos are optional libraries. One suite is linked with each.
#pragma once

#include "harness/stacks/stack.h"

namespace gamut {

struct LibraryBuild {
  OptionalLibrary facts;
  // These flags compile the suite's subfolder that is named after the library.
  Strings compile_flags{};
  Strings link_words{};
  Strings inputs{};  // A change in one of these files calls for a new build.
};

struct LibrarySearch {
  const Stack& stack;
  const StackSpec& spec;
  const DataFiles& data;
  const Installation& installation;
  std::string libmpi;

  std::string first_set(const Strings& variables) const;

  // Throws SetupError if the loader misses a library of the suite. Only the GPU's driver may be missing.
  void check_loads(const fs::path& binary) const;
  void check_mpi_of(const fs::path& library, const std::string& title) const;
};

void find_hdf5(const LibrarySearch& search, LibraryBuild& build);
void find_kokkos(const LibrarySearch& search, LibraryBuild& build);

bool needs_library(const std::string& suite, const DataFiles& data);
LibraryBuild library_for(const std::string& suite, const LibrarySearch& search);

}  // namespace gamut
