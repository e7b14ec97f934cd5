// A window, and its epochs.
#pragma once

#include "suites/lib/mpi/owned.h"
#include "suites/support/mirror.h"

namespace gamut {

enum class Flavour { create, allocate, shared, dynamic };
enum class Sync { fence, pscw, lock, flush };

// Whether the MPI lets all ranks have a shared window. If not, the case is `unsupported`.
bool shares_memory(Case& c);

class Window {
 public:
  // `call` makes it. Only a created or a dynamic one can be of another kind than host memory.
  Window(Case& c, Flavour flavour, const std::string& call, Sync sync, Memory memory, std::size_t size);

  MPI_Win get() const { return window_.get(); }
  // For a byte of the image, at a multiple of four.
  MPI_Aint displacement(int target, std::size_t offset) const;

  // These two are collective, and lie outside any epoch.
  void load(const Image& image);
  std::optional<std::string> mismatch();

  // In a ring: each rank accesses `target`, and is accessed by `origin`. Once close() returns, this rank's
  // operations are complete. With `flush`, the epoch itself ends only in the next collective call.
  void open(int target, int origin);
  void close(int target);

  void detach();

 private:
  void access_locally(const std::function<void()>& access);

  Case& c_;
  Flavour flavour_;
  Sync sync_;
  std::optional<Mirror> mirror_;  // outlives the window
  Owned<MPI_Win> window_{MPI_Win_free};
  std::vector<MPI_Aint> addresses_;  // of a dynamic one, by rank
  bool is_locked_ = false;
};

}  // namespace gamut
