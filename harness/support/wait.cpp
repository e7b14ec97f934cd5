#include "harness/support/wait.h"

#include <poll.h>

namespace gamut {

bool wait_until(const std::function<bool()>& is_done, Seconds limit,
                const std::function<Descriptors()>& sources) {
  constexpr int kLongestPauseMs = 20;
  // With nothing to listen to, the caller often waits for an exit that is about to come.
  int idle_pause_ms = 0;
  const auto start = Clock::now();
  while (!is_done()) {
    if (Clock::now() - start >= limit) return false;
    std::vector<pollfd> watched;
    for (const int descriptor : sources ? sources() : Descriptors()) {
      if (descriptor >= 0) watched.push_back({descriptor, POLLIN, 0});
    }
    if (watched.empty()) idle_pause_ms = std::min(idle_pause_ms + 1, kLongestPauseMs);
    poll(watched.data(), watched.size(), watched.empty() ? idle_pause_ms : kLongestPauseMs);
  }
  return true;
}

}  // namespace gamut
