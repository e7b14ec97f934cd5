#include "harness/support/forked.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "harness/support/terminal.h"

namespace gamut {

Forked::Forked(const std::function<int()>& run) {
  // The copy keeps the writing end open for as long as it lives.
  Pipe pipe;
  life_line_ = std::move(pipe.reading);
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
  if (!exit_ && waitpid(id_, &status, WNOHANG) == id_) exit_ = Exit::from_wait_status(status);
  return exit_;
}

void Forked::interrupt() const {
  if (!exit_) kill(id_, SIGTERM);
}

}  // namespace gamut
