#pragma once

#include <sys/mman.h>

#include <atomic>
#include <system_error>

#include "harness/support/wait.h"

namespace gamut {

// The time that the launches of one job may take in all. Waiting for cores costs none of it. Copies of this
// process that are forked later draw on the same budget.
class TimeBudget {
 public:
  explicit TimeBudget(Seconds all) {
    void* memory = mmap(nullptr, sizeof(*left_), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
    left_ = new (memory) std::atomic<double>(all.count());
  }
  ~TimeBudget() { munmap(left_, sizeof(*left_)); }
  TimeBudget(const TimeBudget&) = delete;
  TimeBudget& operator=(const TimeBudget&) = delete;

  Clock::time_point deadline() const {
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(left_->load()));
  }
  void spend(Seconds time) { left_->fetch_sub(time.count()); }
  bool is_spent() const { return left_->load() <= 0; }

 private:
  std::atomic<double>* left_;
};

}  // namespace gamut
