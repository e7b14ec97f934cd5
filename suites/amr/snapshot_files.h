// Snapshots as HDF5 files. docs/amr.md describes their form.
#pragma once

#include "suites/lib/mesh/simulation.h"
#include "suites/support/case.h"

namespace gamut {

enum class Writer { collective, independent, one_rank };
enum class DataLayout { contiguous, chunked };

class SnapshotFiles {
 public:
  virtual ~SnapshotFiles() = default;

  virtual std::string version() const = 0;
  virtual bool is_parallel() const = 0;

  // These two are collective, and throw what HDF5 reports. Each rank has its own blocks.
  virtual void write(Case& c, const std::string& path, const amr::Snapshot& own, Writer writer,
                     DataLayout layout) const = 0;
  virtual amr::Snapshot read(Case& c, const std::string& path, const amr::Domain& domain) const = 0;

  // Uses no MPI, and throws the first thing that it finds wrong.
  virtual void verify(const std::string& path, const amr::Snapshot& whole, DataLayout layout) const = 0;
};

// Returns null unless the suite was built with hdf5/.
std::unique_ptr<SnapshotFiles> open_hdf5();

inline std::string variable_name(int variable) {
  return "variable" + std::to_string(variable);
}

// Returns the XDMF text with which ParaView and VisIt open the file.
std::string xdmf_of(const amr::Mesh& mesh, const std::string& file_name);

}  // namespace gamut
