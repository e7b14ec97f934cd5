// Keeps runners from one launch to the next, because a new fiber costs several system calls.
#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "executor/block.h"

namespace softgpu::executor {

class RunnerPool {
 public:
  using Runners = std::vector<std::unique_ptr<Runner>>;

  // Returns idle runners that have this much local memory.
  Runners take(std::size_t local_bytes) {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty() && idle_.back()->fiber.local_bytes() < local_bytes) idle_.clear();
    return std::exchange(idle_, {});
  }

  // The runners all have the same amount of local memory.
  void give_back(Runners runners) {
    const std::lock_guard lock(mutex_);
    idle_ = std::move(runners);
  }

 private:
  std::mutex mutex_;
  Runners idle_;
};

}  // namespace softgpu::executor
