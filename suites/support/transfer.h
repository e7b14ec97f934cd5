// These functions send and check one message with blocking calls. The message's number is also its tag.
#pragma once

#include <chrono>

#include "suites/support/case.h"

namespace gamut {

inline void send_checked(Case& c, Buffer& out, int to, int message) {
  const Pattern sent = c.pattern(c.rank(), message);
  out.fill(sent);
  c.testing_bytes(out.size());
  REQUIRE_MPI(MPI_Send(out.data(), out.count(), MPI_BYTE, to, message, c.comm()));
  EXPECT_HOLDS(out, sent) << ", in the send buffer of message " << message;
  c.progress();
}

// The buffer must have been poisoned before the receive began.
inline void expect_received(Case& c, const Buffer& in, const MPI_Status& status, int from, int message) {
  c.testing_bytes(in.size());
  EXPECT_STATUS(status, from, message, in.count());
  EXPECT_HOLDS(in, c.pattern(from, message)) << ", in message " << message;
  c.progress();
}

inline void receive_checked(Case& c, Buffer& in, int from, int message) {
  in.poison(c.pattern(from, message));
  c.testing_bytes(in.size());
  MPI_Status status;
  REQUIRE_MPI(MPI_Recv(in.data(), in.count(), MPI_BYTE, from, message, c.comm(), &status));
  expect_received(c, in, status, from, message);
}

// Sends one message from rank 0 to rank 1.
inline void transfer_checked(Case& c, Buffer& buffer, int message) {
  if (c.rank() == 0) {
    send_checked(c, buffer, 1, message);
  } else {
    receive_checked(c, buffer, 0, message);
  }
}

// A signal is an empty message with which ranks order what they do.
constexpr int kSignalTag = 32767;

inline void signal(Case& c, int to) {
  REQUIRE_MPI(PMPI_Send(nullptr, 0, MPI_BYTE, to, kSignalTag, c.comm()));
}

inline void await_signal(Case& c, int from) {
  REQUIRE_MPI(PMPI_Recv(nullptr, 0, MPI_BYTE, from, kSignalTag, c.comm(), MPI_STATUS_IGNORE));
}

// Checks for a signal that must not have been sent yet. A slow machine can make this miss a defect, but never
// report a false one.
inline bool is_signalled_soon(Case& c) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
  int found = 0;
  while (found == 0 && std::chrono::steady_clock::now() < end)
    REQUIRE_MPI(PMPI_Iprobe(MPI_ANY_SOURCE, kSignalTag, c.comm(), &found, MPI_STATUS_IGNORE));
  return found != 0;
}

// Returns the kind of memory that this rank needs, where rank 0 sends and all others receive.
inline Memory own_side(const Case& c, MemoryPair memory) {
  return c.rank() == 0 ? memory.from : memory.to;
}

}  // namespace gamut
