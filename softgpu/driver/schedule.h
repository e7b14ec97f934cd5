// The schedule decides when queued work runs. Work runs as late as it may: when something waits for it, when
// it has been queried a few times, or when its time is up. Where several streams could go next, the newest
// work goes first. A program with a missing dependency least expects that order.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <random>
#include <set>

#include "driver/allocations.h"

namespace softgpu {

using Clock = std::chrono::steady_clock;

struct Queue;
using QueuePtr = std::shared_ptr<Queue>;

// A point in a queue: its first `count` pieces of work.
struct Mark {
  QueuePtr queue;
  std::uint64_t count = 0;

  bool reached() const;
};
using Marks = std::vector<Mark>;

struct Work {
  std::function<void()> locked;    // This runs first, under the driver's lock.
  std::function<void()> unlocked;  // This runs without the lock, and may take time.
  bool is_callback = false;        // The work is the program's own code, which may block.
  bool is_kernel = false;          // The work may touch any memory.
  bool may_wait = false;           // The work is a kernel that may wait for the host.
  bool is_synchronous = false;     // The work is from a call without "Async" that returned early.
  std::vector<AllocationPtr> touches;
  Marks after;

  // These two serve events that processes share. Both are polled.
  std::function<bool()> may_start;
  std::function<bool()> is_awaited;
};

// The work of one stream.
struct Queue {
  enum class Order { legacy, blocking, independent };

  Queue(CUcontext owner, Order how) : context(owner), order(how) {}

  CUcontext context;
  Order order;

 private:
  friend class Schedule;
  friend struct Mark;

  struct Entry {
    Work work;
    std::uint64_t age_rank;
    Clock::time_point due;
    int queries_to_refuse;
  };

  std::deque<Entry> entries_;
  std::uint64_t done_ = 0;
  std::uint64_t wanted_ = 0;
  bool running_ = false;
  int times_overdue_ = 0;  // The queue has been overdue this many times in a row.
};

inline bool Mark::reached() const {
  return queue->done_ >= count;
}

// The caller holds `mutex`, which is released while work runs and while a call waits.
class Schedule {
 public:
  Schedule(std::recursive_mutex& mutex, std::uint64_t seed, Clock::duration delay)
      : mutex_(mutex), random_(seed), delay_(delay) {}

  // While such an object lives, no work comes closer to being overdue. A kernel is far slower here than on a
  // GPU, and other work must not finish just because a kernel took long.
  class Pause {
   public:
    explicit Pause(Schedule& schedule);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Schedule& schedule_;
  };

  Mark submit(const QueuePtr& queue, Work work);

  void finish(const Marks& marks);
  // Says whether the marks are reached. It never waits for work that may itself be waiting.
  bool query(const Marks& marks);
  void run_all_that_can();

  // Returns the end of each queue that has work left and that `chosen` accepts.
  Marks ends(const std::function<bool(const Queue&)>& chosen) const;
  // Returns, for each queue, the last work that `chosen` accepts.
  Marks last_of(const std::function<bool(const Work&)>& chosen) const;

  // No work may run while the process exits, because the memory that it refers to may be gone.
  void stop() { stopped_ = true; }

 private:
  void want(Marks marks);
  QueuePtr choose_next() const;
  // Work that may wait goes to the thread for callbacks, unless the caller may wait too.
  bool run_next(bool may_wait = true);
  void run_head(const QueuePtr& queue);
  void want_overdue(Clock::time_point now);
  void wake_timer_by(Clock::time_point time);
  [[noreturn]] void keep_time();
  [[noreturn]] void serve_callbacks();

  std::recursive_mutex& mutex_;
  std::mt19937_64 random_;
  Clock::duration delay_;
  std::set<QueuePtr> busy_;
  std::uint64_t submitted_ = 0;
  int polled_work_ = 0;
  bool stopped_ = false;
  std::condition_variable_any progress_;

  int pauses_ = 0;
  Clock::time_point paused_at_;
  Clock::duration paused_for_{};  // The times at which work is due leave this out.

  bool has_timer_ = false;
  Clock::time_point wake_at_ = Clock::time_point::max();
  std::condition_variable_any timer_;

  bool has_callback_thread_ = false;
  std::deque<QueuePtr> callbacks_;
  std::condition_variable_any callback_waiting_;
};

}  // namespace softgpu
