#include "harness/launch/starvation.h"

#include <fstream>

#include "harness/launch/descendants.h"

namespace gamut {
namespace {

std::optional<Seconds> time_without_core(pid_t process) {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  if (std::ifstream statistics("/proc/" + std::to_string(process) + "/schedstat");
      statistics >> running >> waiting)
    return std::chrono::nanoseconds(waiting);
  return std::nullopt;
}

}  // namespace

Seconds Starvation::since_first_look(const Transcript& transcript) {
  std::vector<pid_t> processes;
  for (const auto& [connection, process] : transcript.processes) {
    if (process.space == own_process_space()) processes.push_back(process.id);
  }
  // Ranks that have sent no event yet are known only as the launcher's descendants.
  if (std::cmp_less(transcript.processes.size(), transcript.ranks_launched)) processes = descendants();
  Seconds longest{};
  for (const pid_t process : processes) {
    if (const auto waited = time_without_core(process))
      longest = std::max(longest, *waited - at_first_look_.emplace(process, *waited).first->second);
  }
  return longest;
}

}  // namespace gamut
