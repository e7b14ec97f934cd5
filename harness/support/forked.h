#pragma once

#include <functional>

#include "harness/support/process.h"

namespace gamut {

// Runs a function in a copy of this process, which must have only one thread. The function's result is the
// exit status. The copy gets SIGTERM if this process dies, or if it outlives this object.
class Forked {
 public:
  explicit Forked(const std::function<int()>& run);
  ~Forked();
  Forked(const Forked&) = delete;
  Forked& operator=(const Forked&) = delete;

  // This can be read once the copy has ended.
  int descriptor() const { return life_line_.number(); }
  // There is no exit while the copy runs.
  std::optional<Exit> exit();
  void interrupt() const;

 private:
  pid_t id_ = -1;
  Descriptor life_line_;
  std::optional<Exit> exit_;
};

}  // namespace gamut
