#include "harness/support/interrupt.h"

#include <csignal>
#include <initializer_list>

namespace gamut {

void hold_interrupts() {
  sigset_t held;
  sigemptyset(&held);
  sigaddset(&held, SIGINT);
  sigaddset(&held, SIGTERM);
  sigaddset(&held, SIGPIPE);  // A reader that has gone must not cost the results.
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&held, SIGHUP);  // Under nohup, the signal stays ignored.
  pthread_sigmask(SIG_BLOCK, &held, nullptr);
}

void release_interrupts() {
  sigset_t only_broken_pipe;
  sigemptyset(&only_broken_pipe);
  sigaddset(&only_broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_SETMASK, &only_broken_pipe, nullptr);
}

int pending_interrupt() {
  sigset_t pending;
  sigpending(&pending);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (sigismember(&pending, signal) == 1) return signal;
  }
  return 0;
}

void throw_if_interrupted() {
  if (pending_interrupt() != 0) throw Interrupted();
}

}  // namespace gamut
