#pragma once

#include <set>

#include "harness/support/files.h"

namespace gamut {

// Clears away the shared-memory files that a launch's ranks leave when they crash. A file goes only if a rank
// had it mapped, it was not there before the launch, it is this user's, and no process still maps it.
class SharedFileSweeper {
 public:
  explicit SharedFileSweeper(fs::path folder = "/dev/shm") : folder_(std::move(folder)) {}

  void sweep(const std::set<std::string>& mapped_by_ranks) const;

 private:
  fs::path folder_;
  Strings there_before_ = names_in(folder_);
};

}  // namespace gamut
