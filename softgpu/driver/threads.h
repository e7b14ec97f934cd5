#pragma once

#include <csignal>
#include <thread>

namespace softgpu {

// The thread blocks the program's signals, except those that report a bad access of its own.
template <typename Body>
void start_thread(Body body) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  std::thread(body).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace softgpu
