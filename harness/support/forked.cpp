#include "harness/support/forked.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "harness/support/terminal.h"

namespace gamut {

Forked::Forked(const std::function<int()>& run) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  life_line_ = Descriptor(ends[0]);
  const Descriptor end_of_copy(ends[1]);
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (id_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  // The copy must never return into the caller, whose files and objects are not its own.
  try {
    if (getppid() == parent) _exit(run());
  } catch (const std::exception& error) {
    announce(error.what());
  }
  _exit(EXIT_FAILURE);
}

Forked::~Forked() {
  if (exit()) return;
  interrupt();
  waitpid(id_, nullptr, 0);
}

std::optional<Exit> Forked::exit() {
  int status = 0;
  if (!exit_ && waitpid(id_, &status, WNOHANG) == id_)
    exit_ = WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
  return exit_;
}

void Forked::interrupt() const {
  if (!exit_) kill(id_, SIGTERM);
}

}  // namespace gamut
