#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace gamut {

bool has_more_ranks_than_cores(int ranks);

// A rank calls this after each look at a request that is not yet complete. The first look has the number 1.
void let_others_run(unsigned looks, std::chrono::nanoseconds waited, bool is_short_of_cores);

// An MPI that spins keeps its core for a whole time slice, while the rank that it waits for has no core.
// Where there are more ranks than cores, this class wakes a thread at short intervals. Each wake-up makes the
// kernel choose again which rank runs, and touches nothing of the MPI's.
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
