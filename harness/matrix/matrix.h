// The matrix file. docs/matrix.md describes each key.
#pragma once

#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"
#include "harness/support/toml_table.h"

namespace gamut {

// In place of the prefix of HDF5 or Kokkos.
constexpr const char* kNoPart = "none";

struct StackSpec {
  std::string name;
  std::string entry;  // its name in the file, before lists multiplied it
  std::string where;
  std::vector<Word> conda;
  std::vector<Word> headers;  // conda specs of another MPI with the same ABI
  std::vector<Word> modules;
  std::optional<Word> prefix;  // absolute
  std::optional<Word> mpicxx;  // absolute, or a name to look up
  std::optional<Word> mpirun;
  std::optional<Word> prebuilt;  // absolute
  std::optional<Word> hdf5;      // these two are absolute, or kNoPart
  std::optional<Word> kokkos;
  Strings transports;
  Strings launchers{"mpirun"};
  Strings ucx_tls;
  std::vector<Word> require;
  std::vector<Word> exclude;
  Environment environment;
  Strings cxxflags;
  Strings ldflags;
  std::vector<Word> library_path;  // absolute
  Strings must_load;
  std::map<std::string, fs::path> own_suites;  // programs that another project has built for it
  bool is_gpu_aware = false;                   // whatever it says itself
  bool optional = false;
};

struct Matrix {
  Strings origin;  // the arguments that give this matrix again
  std::string device = "auto";
  std::string level = kStandard;
  Strings suites;
  std::vector<Word> exclude;  // with those of --exclude
  Strings placements;         // none for the usual ones
  Strings faults{"none"};
  std::optional<unsigned> gpus_per_node;
  unsigned seed = 1;
  std::optional<unsigned> nodes;
  std::vector<Launcher> launchers;  // the file's, and then all that are known
  Strings launcher_arguments;
  Strings wrapper;
  std::vector<fs::path> known_issue_files;
  Limits limits;
  std::vector<StackSpec> stacks;

  bool is_in_allocation() const { return std::ranges::any_of(launchers, &Launcher::has_allocation); }
  // Whether any rank may run on another node than this one.
  bool leaves_node() const;
  Strings mpi_suites() const {
    Strings names = suites;
    std::erase(names, kDriverSuite);
    return names;
  }
};

Strings device_choices();

// For the keys `hdf5` and `kokkos`, and their flags.
Word part_prefix(Word word, const fs::path& folder);
// Throws InputError unless it is a folder that can be written.
std::string scratch_folder(const Word& word, const fs::path& folder);

Matrix read_matrix(const fs::path& file, const Knowledge& knowledge, const Strings& suites);

// What is tested when there is no file: the MPI of this wrapper, or else the one on PATH.
Matrix implicit_matrix(const std::string& mpicxx, const Knowledge& knowledge, const Strings& suites);

}  // namespace gamut
