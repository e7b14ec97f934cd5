#include "harness/launch/descendants.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace gamut {
namespace {

// A process that is stuck in the kernel cannot be killed, and must not hold up the run.
constexpr Seconds kKillLimit{5};

// Until they are reaped, no other process can have their ids.
std::vector<pid_t> children() {
  std::vector<pid_t> found;
  for (const std::string& name : names_in("/proc")) {
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    std::string status;
    std::getline(std::ifstream("/proc/" + name + "/stat"), status, '\0');
    std::istringstream after_command(status.substr(status.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    if (after_command >> state >> parent && parent == getpid()) found.push_back(std::stoi(name));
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

void end_descendants(Seconds patience) {
  const auto start = Clock::now();
  while (reap_and_look_for_more() && Clock::now() - start < patience + kKillLimit) {
    // Each generation that dies hands over the next.
    if (Clock::now() - start >= patience) {
      for (const pid_t child : children()) kill(child, SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace gamut
