// A window, and its epochs.
#pragma once

#include "suites/lib/mpi/owned.h"
#include "suites/support/mirror.h"

namespace gamut {

enum class Flavour { create, allocate, shared, dynamic };
enum class Sync { fence, pscw, lock, flush };

// Says whether the MPI lets all ranks have a shared window. If not, it marks the case `unsupported`.
bool shares_memory(Case& c);

class Window {
 public:
  // `call` makes the window. Only a created or a dynamic window can be on other memory than the host's.
  Window(Case& c, Flavour flavour, const std::string& call, Sync sync, Memory memory, std::size_t size);

  MPI_Win get() const { return window_.get(); }
  // Returns the displacement of a byte of the image. `offset` is a multiple of four.
  MPI_Aint displacement(int target, std::size_t offset) const;

  // These two are collective, and lie outside any epoch.
  void load(const Image& image);
  std::optional<std::string> mismatch();

  // The ranks form a ring: each accesses `target`, and is accessed by `origin`. Once close() returns, this
  // rank's operations are complete. With `flush`, the epoch itself ends only in the next collective call.
  void open(int target, int origin);
  void close(int target);

  void detach();

 private:
  void access_locally(const std::function<void()>& access);

  Case& c_;
  Flavour flavour_;
  Sync sync_;
  std::optional<Mirror> mirror_;  // The memory has to outlive the window.
  Owned<MPI_Win> window_{MPI_Win_free};
  std::vector<MPI_Aint> addresses_;  // A dynamic window has an address on each rank.
  bool is_locked_ = false;
};

}  // namespace gamut
