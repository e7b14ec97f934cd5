#include "suites/lib/process/core_sharing.h"

#include <sched.h>
#include <unistd.h>

#include <csignal>

namespace gamut {

CoreSharing::CoreSharing(int ranks) {
  // This counts the launcher's cores, because a rank may be bound to a single core.
  cpu_set_t cores;
  if (sched_getaffinity(getppid(), sizeof cores, &cores) != 0 || ranks <= CPU_COUNT(&cores)) return;
  waker_ = std::thread([this] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    while (!stop_) std::this_thread::sleep_for(std::chrono::microseconds(150));
  });
}

CoreSharing::~CoreSharing() {
  stop_ = true;
  if (waker_.joinable()) waker_.join();
}

}  // namespace gamut
