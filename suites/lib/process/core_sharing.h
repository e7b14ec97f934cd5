#pragma once

#include <atomic>
#include <thread>

namespace gamut {

// An MPI that spins keeps its core for a whole time slice, milliseconds, while the rank that it waits for has
// none. Where there are more ranks than cores, this wakes a thread every so often. That touches nothing of
// the MPI's, but makes the kernel choose again who runs.
class CoreSharing {
 public:
  explicit CoreSharing(int ranks);
  ~CoreSharing();
  CoreSharing(const CoreSharing&) = delete;
  CoreSharing& operator=(const CoreSharing&) = delete;

 private:
  std::atomic<bool> stop_{false};
  std::thread waker_;
};

}  // namespace gamut
