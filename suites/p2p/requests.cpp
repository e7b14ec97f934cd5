// Requests: many at once, cancelled, partitioned, and from several threads.
#include <future>
#include <numeric>

#include "kernels/gpu.h"
#include "suites/p2p/p2p.h"

namespace gamut {
namespace {

// Each rank has this many messages to its peer in flight. They share one buffer, and a few are large.
constexpr int kInFlight = 3000;

std::vector<Run> places_in_flight() {
  std::vector<Run> places;
  for (std::size_t message = 0, end = 0; message < kInFlight; ++message) {
    places.push_back({end, message % 200 == 0 ? 70_KiB : 1 + message % 300});
    end += places.back().size + message % 2;
  }
  return places;
}

// Completes some of the requests, and writes which to `indices`. Returns how many.
using Completion = int (*)(int count, MPI_Request* requests, int* indices, MPI_Status* statuses);

void in_flight(Case& c, MemoryPair memory, Completion completion) {
  const int peer = 1 - c.rank();
  const Runs places = places_in_flight();
  const std::size_t size = places.back().offset + places.back().size;
  Image sent(size, c.background());
  Image received(size, c.background());
  for (int i = 0; i < kInFlight; ++i) {
    sent.holds({places[i]}, bytes_of(c.pattern(c.rank(), i), places[i].size));
    received.receives({places[i]}, bytes_of(c.pattern(peer, i), places[i].size));
  }
  const Mirror out(c, memory.from, sent);
  const Mirror in(c, memory.to, received);
  const auto count = [&](int i) { return static_cast<int>(places[i].size); };
  std::vector<MPI_Request> sends(kInFlight);
  std::vector<MPI_Request> receives(kInFlight);
  for (int i = 0; i < kInFlight; ++i)
    REQUIRE_MPI(MPI_Isend(out.data() + places[i].offset, count(i), MPI_BYTE, peer, i, c.comm(), &sends[i]));
  for (int i = 0; i < kInFlight; ++i)
    REQUIRE_MPI(MPI_Irecv(in.data() + places[i].offset, count(i), MPI_BYTE, peer, i, c.comm(), &receives[i]));

  std::vector<int> indices(kInFlight);
  std::vector<MPI_Status> statuses(kInFlight);
  for (int left = kInFlight; left > 0;) {
    const int done = completion(kInFlight, receives.data(), indices.data(), statuses.data());
    if (done < 0 || done > left) throw std::runtime_error("the requests that completed do not add up");
    for (int i = 0; i < done; ++i) EXPECT_STATUS(statuses[i], peer, indices[i], count(indices.at(i)));
    left -= done;
    if (done != 0) c.progress();
  }
  EXPECT_AS_IMAGED(in);
  wait_for_all(sends);
}

void define_in_flight(Catalog& catalog) {
  const auto add = [&](const std::string& call, Completion completion) {
    catalog.add({family_name("p2p", call), Ranks{2}, {"3.7.5", {call}}}, narrowly(),
                [completion](Case& c, MemoryPair memory) { in_flight(c, memory, completion); });
  };
  add("MPI_Waitall", [](int count, MPI_Request* requests, int* indices, MPI_Status* statuses) {
    REQUIRE_MPI(MPI_Waitall(count, requests, statuses));
    std::iota(indices, indices + count, 0);
    return count;
  });
  add("MPI_Testall", [](int count, MPI_Request* requests, int* indices, MPI_Status* statuses) {
    int done = 0;
    REQUIRE_MPI(MPI_Testall(count, requests, &done, statuses));
    if (done != 0) std::iota(indices, indices + count, 0);
    return done != 0 ? count : 0;
  });
  add("MPI_Waitany", [](int count, MPI_Request* requests, int* indices, MPI_Status* statuses) {
    REQUIRE_MPI(MPI_Waitany(count, requests, indices, statuses));
    return 1;
  });
  add("MPI_Testany", [](int count, MPI_Request* requests, int* indices, MPI_Status* statuses) {
    int done = 0;
    REQUIRE_MPI(MPI_Testany(count, requests, indices, &done, statuses));
    return static_cast<int>(done != 0);
  });
  add("MPI_Waitsome", [](int count, MPI_Request* requests, int* indices, MPI_Status* statuses) {
    REQUIRE_MPI(MPI_Waitsome(count, requests, &count, indices, statuses));
    return count;
  });
  add("MPI_Testsome", [](int count, MPI_Request* requests, int* indices, MPI_Status* statuses) {
    REQUIRE_MPI(MPI_Testsome(count, requests, &count, indices, statuses));
    return count;
  });
}

// The data has to be there as soon as the test reports completion.
void test(Case& c, MemoryPair memory) {
  for (int message = 0; message < static_cast<int>(kSizes.size()); ++message) {
    if (c.rank() == 0) {
      await_signal(c, 1);
      send_checked(c, *c.borrow(memory.from, kSizes.at(message)), 1, message);
      continue;
    }
    const Borrowed in = incoming(c, memory.to, kSizes.at(message), 0, message);
    MPI_Request request = begin_receive(c, *in, 0, message);
    MPI_Status status;
    int done = 0;
    REQUIRE_MPI(MPI_Test(&request, &done, &status));
    EXPECT_EQ(done, 0) << "a receive completed before its message was sent";
    signal(c, 0);
    while (done == 0) REQUIRE_MPI(MPI_Test(&request, &done, &status));
    expect_received(c, *in, status, 0, message);
  }
}

// Nothing has been sent, so the cancellation has to succeed, and the next receive gets the message.
void cancel(Case& c, MemoryPair memory) {
  for (int message = 1; message < static_cast<int>(kSizes.size()); ++message) {
    if (c.rank() == 0) {
      await_signal(c, 1);
      send_checked(c, *c.borrow(memory.from, kSizes.at(message)), 1, message);
      continue;
    }
    const Borrowed unused = outgoing(c, memory.to, kSizes.at(message), message);
    MPI_Request request = begin_receive(c, *unused, message % 2 == 0 ? 0 : MPI_ANY_SOURCE, message);
    REQUIRE_MPI(MPI_Cancel(&request));
    const MPI_Status status = wait_for(request);
    int cancelled = 0;
    REQUIRE_MPI(MPI_Test_cancelled(&status, &cancelled));
    EXPECT_NE(cancelled, 0) << "a receive that nothing matched was not cancelled";
    signal(c, 0);
    receive_checked(c, *c.borrow(memory.to, kSizes.at(message)), 0, message);
    c.testing_bytes(unused->size());
    EXPECT_HOLDS(*unused, c.pattern(1, message)) << ", in the buffer of the cancelled receive";
  }
}

// A partition is filled only just before it is marked ready, out of order, in each of the three ways.
void send_partitions(Case& c, Memory memory, std::size_t size, int starts) {
  constexpr int kPartitions = 6;
  const std::size_t part = size / kPartitions;
  const Borrowed out = c.borrow(memory, size);
  MPI_Request request = MPI_REQUEST_NULL;
  Procedure("MPI_Psend_init")(out->data(), kPartitions, static_cast<MPI_Count>(part), MPI_BYTE, 1, 0,
                              c.comm(), MPI_INFO_NULL, &request);
  for (int start = 0; start < starts; ++start) {
    const Bytes data = bytes_of(c.pattern(0, start), size);
    const auto fill = [&](const std::vector<int>& partitions) {
      for (const int i : partitions) upload(&data[i * part], {out->data() + i * part, part}, memory);
    };
    out->fill(c.background());
    REQUIRE_MPI(MPI_Start(&request));
    fill({5});
    Procedure("MPI_Pready")(5, request);
    fill({1, 2, 3});
    Procedure("MPI_Pready_range")(1, 3, request);
    const std::vector<int> rest{4, 0};
    fill(rest);
    Procedure("MPI_Pready_list")(2, rest.data(), request);
    REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
  }
  REQUIRE_MPI(MPI_Request_free(&request));
}

void receive_partitions(Case& c, Memory memory, std::size_t size, int starts, int partitions) {
  const std::size_t part = size / partitions;
  const Borrowed in = c.borrow(memory, size);
  MPI_Request request = MPI_REQUEST_NULL;
  Procedure("MPI_Precv_init")(in->data(), partitions, static_cast<MPI_Count>(part), MPI_BYTE, 0, 0, c.comm(),
                              MPI_INFO_NULL, &request);
  for (int start = 0; start < starts; ++start) {
    in->poison(c.pattern(0, start));
    REQUIRE_MPI(MPI_Start(&request));
    for (int arrived = 0; arrived == 0;) Procedure("MPI_Parrived")(request, 0, &arrived);
    Bytes first(part);
    download({in->data(), part}, memory, first.data());
    if (first != bytes_of(c.pattern(0, start), part))
      ADD_FAILURE() << "MPI_Parrived said yes before the data was there";
    REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_HOLDS(*in, c.pattern(0, start)) << ", in start " << start;
  }
  REQUIRE_MPI(MPI_Request_free(&request));
}

auto partitioned(int receiving_partitions) {
  return [=](Case& c, MemoryPair memory) {
    for (const std::size_t size : {std::size_t{12} * 5, 12 * (30_KiB + 1)}) {
      if (c.rank() == 0) {
        send_partitions(c, memory.from, size, 2);
      } else {
        receive_partitions(c, memory.to, size, 2, receiving_partitions);
      }
    }
  };
}

// Each thread exchanges with its counterpart, on one communicator. Only the main thread fills and checks.
void threads(Case& c, MemoryPair memory) {
  constexpr int kThreads = 4;
  if (!has_thread_multiple(c)) return;
  const int peer = 1 - c.rank();
  const int messages = kThreads * static_cast<int>(kSizes.size());
  const int device = lives_on_device(memory.from) || lives_on_device(memory.to) ? gpu().device_number() : -1;
  for (int round = 0; round < 5; ++round) {
    std::vector<Borrowed> out;
    std::vector<Borrowed> in;
    for (int i = 0; i < messages; ++i) {
      out.push_back(outgoing(c, memory.from, kSizes.at(i / kThreads), round * messages + i));
      in.push_back(incoming(c, memory.to, out.back()->size(), peer, round * messages + i));
    }
    std::vector<MPI_Status> statuses(messages);
    const auto exchange = [&](int thread) {
      if (device >= 0) open_device(device);
      for (int i = thread; i < messages; i += kThreads) {
        MPI_Request receive = begin_receive(c, *in[i], peer, round * messages + i);
        wait_for(begin_send(c, *out[i], peer, round * messages + i));
        statuses[i] = wait_for(receive);
      }
    };
    std::array<std::future<void>, kThreads> running;
    for (int thread = 0; thread < kThreads; ++thread)
      running.at(thread) = std::async(std::launch::async, exchange, thread);
    for (std::future<void>& thread : running) thread.get();
    for (int i = 0; i < messages; ++i) expect_received(c, *in[i], statuses[i], peer, round * messages + i);
  }
}

}  // namespace

void define_request_cases(Catalog& catalog) {
  define_in_flight(catalog);
  catalog.add({"p2p/test", Ranks{2}, {"3.7.3", {"MPI_Test"}}}, narrowly(), test);
  catalog.add({"p2p/cancel", Ranks{2}, {"3.8.4", {"MPI_Cancel"}}}, narrowly(), cancel);
  const Subject in_parts{"4.2", {"MPI_Psend_init", "MPI_Precv_init"}};
  catalog.add({"p2p/partitioned", Ranks{2}, in_parts}, broadly(), partitioned(6));
  catalog.add({"p2p/partitioned/unequal", Ranks{2}, in_parts}, narrowly(), partitioned(4));
  catalog.add({"p2p/threads", Ranks{2}, {"11.6", {"MPI_Isend", "MPI_Irecv"}}, Start::threads}, narrowly(),
              threads);
}

}  // namespace gamut
