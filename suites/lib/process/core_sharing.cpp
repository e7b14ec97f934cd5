#include "suites/lib/process/core_sharing.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

namespace gamut {
namespace {

// Each wake-up costs some microseconds, so shorter intervals make a launch slower again.
constexpr std::chrono::microseconds kBetweenWakeUps{250};

// glibc declares neither sched_setattr(2) nor its argument before version 2.41.
struct SchedulingAttributes {
  std::uint32_t size = sizeof(SchedulingAttributes);
  std::uint32_t policy = SCHED_OTHER;
  std::uint64_t flags = 0;
  std::int32_t nice = 0;
  std::uint32_t priority = 0;
  std::uint64_t runtime_ns = 0;
  std::uint64_t deadline_ns = 0;
  std::uint64_t period_ns = 0;
};

// Since Linux 6.12, a thread that wakes cuts another's time slice short only if its own slice is shorter.
// Older kernels ignore the request.
void ask_for_short_time_slices() {
  SchedulingAttributes attributes;
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
      attributes.policy != SCHED_OTHER)
    return;
  attributes.runtime_ns = 100'000;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

// This counts the launcher's cores, because a rank may be bound to a single core.
bool has_more_ranks_than_cores(int ranks) {
  cpu_set_t cores;
  return sched_getaffinity(getppid(), sizeof cores, &cores) == 0 && ranks > CPU_COUNT(&cores);
}

// Yielding does not reach a rank in another session, and MPICH's launcher gives each rank a session of its
// own.
void let_others_run(unsigned looks, std::chrono::nanoseconds waited, bool is_short_of_cores) {
  constexpr unsigned kLooksBetweenSleeps = 8;
  if (waited > std::chrono::seconds(1)) {
    // A peer is probably stuck, and this rank should not hold a core for as long as that lasts.
    std::this_thread::sleep_for(kBetweenWakeUps);
  } else if (is_short_of_cores && looks % kLooksBetweenSleeps == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(1));
  } else {
    std::this_thread::yield();
  }
}

CoreSharing::CoreSharing(int ranks) {
  if (!has_more_ranks_than_cores(ranks)) return;
  waker_ = std::thread([this] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    ask_for_short_time_slices();
    while (!stop_) std::this_thread::sleep_for(kBetweenWakeUps);
  });
}

CoreSharing::~CoreSharing() {
  stop_ = true;
  if (waker_.joinable()) waker_.join();
}

}  // namespace gamut
