#include "harness/launch/descendants.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <map>

#include <csignal>
#include <fstream>
#include <sstream>

#include "harness/support/files.h"

namespace gamut {
namespace {

// A process that is stuck in the kernel cannot be killed, and must not hold up the run.
constexpr Seconds kKillLimit{5};

std::multimap<pid_t, pid_t> processes_by_parent() {
  std::multimap<pid_t, pid_t> found;
  for (const std::string& name : names_in("/proc")) {
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    std::string status;
    std::getline(std::ifstream("/proc/" + name + "/stat"), status, '\0');
    std::istringstream after_command(status.substr(status.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    if (after_command >> state >> parent) found.emplace(parent, std::stoi(name));
  }
  return found;
}

bool reap_and_look_for_more() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return reaped == 0;
}

}  // namespace

void adopt_orphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

std::vector<pid_t> descendants() {
  std::multimap<pid_t, pid_t> processes = processes_by_parent();
  std::vector<pid_t> family{getpid()};
  for (std::size_t parent = 0; parent < family.size(); ++parent) {
    while (const auto child = processes.extract(family[parent])) family.push_back(child.mapped());
  }
  return {family.begin() + 1, family.end()};
}

bool is_running(pid_t process) {
  std::error_code ignored;
  return !fs::read_symlink("/proc/" + std::to_string(process) + "/exe", ignored).empty();
}

std::string own_process_space() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code ignored;
  return boot + fs::read_symlink("/proc/self/ns/pid", ignored).string();
}

std::set<std::string> shared_files_of_descendants() {
  std::set<std::string> files;
  for (const pid_t process : descendants()) {
    std::ifstream maps("/proc/" + std::to_string(process) + "/maps");
    for (std::string line; std::getline(maps, line);) {
      if (const std::size_t path = line.find(" /dev/shm/"); path != std::string::npos)
        files.insert(line.substr(path + 1));
    }
  }
  return files;
}

void end_descendants(Seconds patience) {
  const auto start = Clock::now();
  const auto are_all_gone = [&] {
    if (!reap_and_look_for_more()) return true;
    if (Clock::now() - start < patience) return false;
    // Only children are killed, since no other process can have their ids until they are reaped. Each
    // generation that dies hands over the next.
    for (const auto& [parent, child] : processes_by_parent()) {
      if (parent == getpid()) kill(child, SIGKILL);
    }
    return false;
  };
  wait_until(are_all_gone, patience + kKillLimit);
}

}  // namespace gamut
