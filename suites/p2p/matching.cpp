// Which receive gets which message.
#include "suites/lib/mpi/owned.h"
#include "suites/p2p/p2p.h"

namespace gamut {
namespace {

constexpr int kMessages = 3 * kSizes.size();

// Large and small messages alternate, so that an eager message could overtake the rendezvous before it.
std::size_t size_of(int message) {
  return kSizes.at(static_cast<std::size_t>(message) * 6 % kSizes.size());
}

template <typename TagOf>
void send_all(Case& c, Memory memory, int to, TagOf tag_of) {
  std::vector<Borrowed> buffers;
  std::vector<MPI_Request> requests;
  for (int message = 0; message < kMessages; ++message) {
    buffers.push_back(outgoing(c, memory, size_of(message), message));
    requests.push_back(begin_send(c, *buffers.back(), to, tag_of(message)));
  }
  signal(c, to);
  wait_for_all(requests);
}

int own_tag(int message) {
  return message;
}

void in_order(Case& c, MemoryPair memory) {
  if (c.rank() == 0) return send_all(c, memory.from, 1, [](int) { return 0; });
  std::vector<Borrowed> buffers;
  std::vector<MPI_Request> requests;
  for (int message = 0; message < kMessages; ++message) {
    if (message == kMessages / 2) await_signal(c, 0);  // The remaining receives find their messages waiting.
    buffers.push_back(incoming(c, memory.to, size_of(message), 0, message));
    requests.push_back(begin_receive(c, *buffers.back(), 0, 0));
  }
  for (int message = 0; message < kMessages; ++message) {
    c.testing_bytes(buffers[message]->size());
    EXPECT_STATUS(wait_for(requests[message]), 0, 0, buffers[message]->count());
    EXPECT_HOLDS(*buffers[message], c.pattern(0, message)) << ", in message " << message;
  }
}

void by_tag(Case& c, MemoryPair memory) {
  if (c.rank() == 0) return send_all(c, memory.from, 1, own_tag);
  await_signal(c, 0);
  for (int message = kMessages - 1; message >= 0; --message)
    receive_checked(c, *c.borrow(memory.to, size_of(message)), 0, message);
}

// Two ranks send to a third, which learns from a probe what comes next.
void wildcards(Case& c, MemoryPair memory, bool blocking_probe) {
  constexpr int kReceiver = 2;
  if (c.rank() != kReceiver) return send_all(c, memory.from, kReceiver, own_tag);
  std::array<int, kReceiver> next{};
  for (int left = kReceiver * (kMessages + 1); left > 0; --left) {
    MPI_Status status;
    if (blocking_probe) REQUIRE_MPI(MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, c.comm(), &status));
    for (int found = static_cast<int>(blocking_probe); found == 0;)
      REQUIRE_MPI(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, c.comm(), &found, &status));
    const int from = status.MPI_SOURCE;
    const int message = next.at(from)++;
    if (message == kMessages) {
      await_signal(c, from);
      continue;
    }
    const Borrowed in = incoming(c, memory.to, size_of(message), from, message);
    c.testing_bytes(in->size());
    EXPECT_STATUS(status, from, message, in->count()) << ", from the probe";
    REQUIRE_MPI(MPI_Recv(in->data(), in->count(), MPI_BYTE, from, MPI_ANY_TAG, c.comm(), &status));
    expect_received(c, *in, status, from, message);
  }
}

// The senders take turns, so that it is known whose message the wildcard has to get.
void any_source(Case& c, MemoryPair memory) {
  for (int message = 0; message < static_cast<int>(kSizes.size()); ++message) {
    const int from = message % 2;
    if (c.rank() == from) {
      await_signal(c, 2);
      send_checked(c, *c.borrow(memory.from, kSizes.at(message)), 2, message);
    } else if (c.rank() == 2) {
      const Borrowed in = incoming(c, memory.to, kSizes.at(message), from, message);
      MPI_Request request = begin_receive(c, *in, MPI_ANY_SOURCE, MPI_ANY_TAG);
      signal(c, from);
      expect_received(c, *in, wait_for(request), from, message);
    }
  }
}

// Two messages have the same tag on two communicators, and are received in the reverse order.
void by_communicator(Case& c, MemoryPair memory) {
  Owned<MPI_Comm> copy(MPI_Comm_free);
  REQUIRE_MPI(MPI_Comm_dup(c.comm(), copy.out()));
  Case other = c.over(copy.get());
  for (const std::size_t size : kSizes) {
    if (c.rank() == 0) {
      const std::array out{outgoing(c, memory.from, size, 0), outgoing(c, memory.from, size, 1)};
      std::vector requests{begin_send(c, *out[0], 1, 0), begin_send(other, *out[1], 1, 0)};
      wait_for_all(requests);
      continue;
    }
    for (const int message : {1, 0}) {
      const Borrowed in = incoming(c, memory.to, size, 0, message);
      wait_for(begin_receive(message == 0 ? c : other, *in, 0, 0));
      c.testing_bytes(in->size());
      EXPECT_HOLDS(*in, c.pattern(0, message));
    }
  }
}

void to_self(Case& c, MemoryPair memory) {
  for (int message = 0; message < 2 * static_cast<int>(kSizes.size()); ++message) {
    const Borrowed out = outgoing(c, memory.from, kSizes.at(message / 2), message);
    const Borrowed in = incoming(c, memory.to, out->size(), c.rank(), message);
    const bool receive_first = message % 2 == 0;
    MPI_Request receive = receive_first ? begin_receive(c, *in, c.rank(), message) : MPI_REQUEST_NULL;
    MPI_Request send = begin_send(c, *out, c.rank(), message);
    if (!receive_first) receive = begin_receive(c, *in, c.rank(), message);
    expect_received(c, *in, wait_for(receive), c.rank(), message);
    wait_for(send);
  }
}

void proc_null(Case& c, MemoryPair memory) {
  const Borrowed out = outgoing(c, memory.from, 3001, 0);
  const Borrowed in = outgoing(c, memory.to, 3001, 1);
  const auto expect_nothing = [&](const MPI_Status& status, const char* call) {
    EXPECT_STATUS(status, MPI_PROC_NULL, MPI_ANY_TAG, 0) << ", from " << call;
    EXPECT_HOLDS(*in, c.pattern(c.rank(), 1)) << ", after " << call;
  };
  MPI_Status status{};
  REQUIRE_MPI(MPI_Send(out->data(), out->count(), MPI_BYTE, MPI_PROC_NULL, 0, c.comm()));
  wait_for(begin_send(c, *out, MPI_PROC_NULL, 0));
  REQUIRE_MPI(MPI_Recv(in->data(), in->count(), MPI_BYTE, MPI_PROC_NULL, 0, c.comm(), &status));
  expect_nothing(std::exchange(status, {}), "MPI_Recv");
  expect_nothing(wait_for(begin_receive(c, *in, MPI_PROC_NULL, 0)), "MPI_Irecv");
  REQUIRE_MPI(MPI_Sendrecv(out->data(), out->count(), MPI_BYTE, MPI_PROC_NULL, 0, in->data(), in->count(),
                           MPI_BYTE, MPI_PROC_NULL, 0, c.comm(), &status));
  expect_nothing(std::exchange(status, {}), "MPI_Sendrecv");
  REQUIRE_MPI(MPI_Sendrecv_replace(in->data(), in->count(), MPI_BYTE, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0,
                                   c.comm(), &status));
  expect_nothing(std::exchange(status, {}), "MPI_Sendrecv_replace");
  MPI_Message handle = MPI_MESSAGE_NULL;
  REQUIRE_MPI(MPI_Mprobe(MPI_PROC_NULL, 0, c.comm(), &handle, &status));
  expect_nothing(std::exchange(status, {}), "MPI_Mprobe");
  REQUIRE_MPI(MPI_Mrecv(in->data(), in->count(), MPI_BYTE, &handle, &status));
  expect_nothing(status, "MPI_Mrecv");
}

// The standard calls truncation an error, and only advises what should follow: an error code, and no byte
// written past the buffer.
void truncation(Case& c, MemoryPair memory) {
  for (const std::size_t size : {std::size_t{61}, std::size_t{3001}, 300_KiB + 5}) {
    if (c.rank() == 0) {
      const Borrowed out = outgoing(c, memory.from, size, 0);
      MPI_Send(out->data(), out->count(), MPI_BYTE, 1, 0, c.comm());  // The sender may get the error too.
      continue;
    }
    Image image(size, c.background());
    image.is_undefined({{0, size / 2}});
    const Mirror in(c, memory.to, image);
    int error = MPI_Recv(in.data(), static_cast<int>(size / 2), MPI_BYTE, 0, 0, c.comm(), MPI_STATUS_IGNORE);
    REQUIRE_MPI(MPI_Error_class(error, &error));
    if (error != MPI_ERR_TRUNCATE)
      ADD_FAILURE() << "receiving " << size << " bytes into half as many gave: " << mpi_error_text(error);
    EXPECT_AS_IMAGED(in) << ", past the " << size / 2 << " bytes that there was room for";
  }
}

}  // namespace

void define_matching_cases(Catalog& catalog) {
  catalog.add({"p2p/in_order", Ranks{2}, {"3.5", {"MPI_Isend", "MPI_Irecv"}}}, narrowly(Level::smoke),
              in_order);
  catalog.add({"p2p/by_tag", Ranks{2}, {"3.2.4", {"MPI_Isend", "MPI_Recv"}}}, narrowly(), by_tag);
  catalog.add({"p2p/by_communicator", Ranks{2}, {"3.2.3", {"MPI_Isend", "MPI_Irecv"}}}, narrowly(),
              by_communicator);
  catalog.add({"p2p/self", Ranks{2}, {"3.2.4", {"MPI_Isend", "MPI_Irecv"}}}, broadly(), to_self);
  catalog.add({"p2p/proc_null", Ranks{2}, {"3.10", {"MPI_Recv"}}}, alike(narrowly()), proc_null);
  catalog.add({"p2p/truncation", Ranks{2}, advice({"3.2.4", {"MPI_Recv"}})}, narrowly(), truncation);
  catalog.add({"p2p/any_source", Ranks{3}, {"3.2.4", {"MPI_Irecv"}}}, narrowly(), any_source);
  for (const std::string probe : {"MPI_Probe", "MPI_Iprobe"}) {
    catalog.add({family_name("p2p", probe), Ranks{3}, {"3.8.1", {probe}}}, narrowly(),
                [probe](Case& c, MemoryPair memory) { wildcards(c, memory, probe == "MPI_Probe"); });
  }
}

}  // namespace gamut
