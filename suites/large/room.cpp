#include "suites/large/room.h"

#include <sys/resource.h>

#include <fstream>

#include "kernels/gpu.h"
#include "kernels/softgpu_lookup.h"

namespace gamut {
namespace {

// Returns the number after `key` in a file, or the file's first number if `key` is empty.
std::optional<std::size_t> number_in(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  std::size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

// A batch system or a container may set its limit on any group above this process's own.
std::size_t room_in_control_groups() {
  std::size_t room = SIZE_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.rfind("0::", 0) == 0;
    if (!is_unified && line.find(":memory:") == std::string::npos) continue;
    for (std::string group = line.substr(line.find('/'));; group.erase(group.rfind('/'))) {
      const std::string folder = (is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory") + group;
      const auto limit = number_in(folder + (is_unified ? "/memory.max" : "/memory.limit_in_bytes"));
      const std::size_t used =
          number_in(folder + "/memory.stat", is_unified ? "anon" : "total_rss").value_or(0);
      if (limit) room = std::min(room, *limit - std::min(used, *limit));
      if (group.empty()) break;
    }
  }
  return room;
}

std::size_t room_in_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
  return limit.rlim_cur -
         std::min<std::size_t>(limit.rlim_cur, number_in("/proc/self/status", "VmSize:").value_or(0) * 1_KiB);
}

}  // namespace

bool has_room(Case& c, MemoryPair memory, std::size_t bytes, std::size_t staged) {
  const auto ranks = static_cast<std::size_t>(c.size());
  const bool on_device = lives_on_device(memory.from) || lives_on_device(memory.to);
  const bool only_on_gpu =
      memory.from == Memory::device && memory.to == Memory::device && GAMUT_SOFTGPU(softgpuLaunch) == nullptr;
  const std::size_t on_host = (only_on_gpu ? 0 : bytes) + staged;
  std::string shortage;
  const auto compare = [&](const char* what, std::size_t needed, std::size_t room) {
    needed += needed / 8;
    if (needed > room)
      shortage = "it needs " + std::to_string(needed / 1_MiB) + " MiB of " + what + ", and " +
                 std::to_string(room / 1_MiB) + " MiB are free";
  };
  compare(
      "host memory", ranks * on_host,
      std::min(number_in("/proc/meminfo", "MemAvailable:").value_or(0) * 1_KiB, room_in_control_groups()));
  compare("address space", on_host, room_in_address_space());
  if (on_device) compare("device memory", ranks * bytes, gpu().free_bytes());
  if (!on_any_rank(c, !shortage.empty())) return true;
  c.unsupported(shortage.empty() ? "another rank is short of memory" : shortage);
  return false;
}

}  // namespace gamut
