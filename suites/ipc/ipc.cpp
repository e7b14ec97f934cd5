// Messages that a GPU-aware MPI moves by IPC, in the situations that break its cache of handles.
#include <numeric>
#include <vector>

#include "kernels/gpu.h"
#include "suites/ipc/handles.h"
#include "suites/support/transfer.h"

namespace gamut {
namespace {

// Some MPIs stage the first messages while they find out whether IPC works.
void repeated_transfer(Case& c, MemoryPair memory) {
  Buffer buffer(own_side(c, memory), 4_MiB);
  for (int message = 0; message < 16; ++message) transfer_checked(c, buffer, message);
}

// A handle stands for a whole allocation, so the MPI has to carry the offset itself.
void interior_pointer(Case& c, MemoryPair memory) {
  constexpr std::array<std::size_t, 6> kOffsets{5_MiB, 0, 2_MiB - 3, 7_MiB, 4_KiB + 1, 3_MiB + 511};
  Buffer buffer(own_side(c, memory), 8_MiB);
  for (std::size_t i = 0; i < kOffsets.size(); ++i) {
    buffer.frame(1_MiB, kOffsets[(i + static_cast<std::size_t>(c.rank())) % kOffsets.size()]);
    transfer_checked(c, buffer, static_cast<int>(i));
  }
}

// A cache that is keyed by address alone reaches the previous allocation, or one that is too short.
void send_after_reallocation(Case& c, MemoryPair memory) {
  constexpr std::array kSizes{1_MiB, 1_MiB,  1_MiB,  1_MiB,  3_MiB, 3_MiB,
                              1_MiB, 64_KiB, 64_KiB, 64_KiB, 4_MiB, 4_MiB};
  const void* previous = nullptr;
  int reuses = 0;
  int message = 0;
  for (const std::size_t size : kSizes) {
    Buffer buffer(own_side(c, memory), size);
    if (buffer.allocation() == previous) ++reuses;
    previous = buffer.allocation();
    transfer_checked(c, buffer, message++);
  }
  if (c.rank() != 0) return;
  c.record("address_reuses", reuses);
  if (reuses == 0) GTEST_SKIP() << "the allocator never gave the same address twice, so no cache went stale";
}

// The second pass needs the mappings that the first one pushed out.
void many_live_buffers(Case& c, MemoryPair memory) {
  constexpr int kBuffers = 1100;  // The largest default limit of any cache is libfabric's, 1024.
  std::vector<Buffer> buffers;
  buffers.reserve(kBuffers);
  for (int i = 0; i < kBuffers; ++i) {
    buffers.emplace_back(own_side(c, memory), 64_KiB + 1);
    c.progress();
  }
  for (int message = 0; message < 2 * kBuffers; ++message)
    transfer_checked(c, buffers[message % kBuffers], message);
}

// Sends each of the buffers as one message for each of `slices`. All the messages of a round are under way
// before any is waited for, so a cache must not drop a mapping that an unfinished message still needs.
void all_in_flight(Case& c, MemoryPair memory, int allocations, const std::vector<std::size_t>& slices) {
  const std::size_t size = std::accumulate(slices.begin(), slices.end(), std::size_t{0});
  std::vector<Buffer> buffers;
  buffers.reserve(allocations);
  for (int i = 0; i < allocations; ++i) buffers.emplace_back(own_side(c, memory), size);
  c.testing_bytes(size);
  // The second round needs the mappings that the first one pushed out.
  for (int round = 0; round < 2; ++round) {
    const auto pattern_of = [&](int i) { return c.pattern(0, round * allocations + i); };
    for (int i = 0; i < allocations; ++i) {
      buffers[i].fill(c.rank() == 0 ? pattern_of(i) : pattern_of(i).inverted());
      c.progress();
    }
    std::vector<MPI_Request> requests;
    for (const Buffer& buffer : buffers) {
      std::uint8_t* start = buffer.data();
      for (const std::size_t slice : slices) {
        const int count = static_cast<int>(slice);
        MPI_Request* request = &requests.emplace_back();
        if (c.rank() == 0) {
          REQUIRE_MPI(MPI_Isend(start, count, MPI_BYTE, 1, 0, c.comm(), request));
        } else {
          REQUIRE_MPI(MPI_Irecv(start, count, MPI_BYTE, 0, 0, c.comm(), request));
        }
        start += slice;
      }
    }
    for (MPI_Request& request : requests) {
      REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
      c.progress();
    }
    for (int i = 0; i < allocations; ++i) {
      EXPECT_HOLDS(buffers[i], pattern_of(i)) << ", in buffer " << i << " of round " << round;
      c.progress();
    }
  }
}

// MPICH's cache holds 16 allocations by default. Each size takes another path through an MPI.
void slices_in_flight(Case& c, MemoryPair memory) {
  all_in_flight(c, memory, 40, {1_KiB, 4_KiB, 64_KiB + 1, 1_MiB + 3});
}

void large_in_flight(Case& c, MemoryPair memory) {
  all_in_flight(c, memory, 100, {2_MiB});
}

// Every peer maps the same allocation at once.
void several_peers(Case& c, MemoryPair memory) {
  Buffer buffer(own_side(c, memory), 2_MiB);
  for (int message = 0; message < 6; ++message) {
    if (c.rank() != 0) {
      receive_checked(c, buffer, 0, message);
      continue;
    }
    buffer.fill(c.pattern(0, message));
    std::vector<MPI_Request> sends(c.size() - 1, MPI_REQUEST_NULL);
    for (int peer = 1; peer < c.size(); ++peer) {
      REQUIRE_MPI(
          MPI_Isend(buffer.data(), buffer.count(), MPI_BYTE, peer, message, c.comm(), &sends[peer - 1]));
    }
    for (MPI_Request& send : sends) REQUIRE_MPI(MPI_Wait(&send, MPI_STATUS_IGNORE));
  }
}

// Small allocations share a block, and a peer maps whole blocks. Each rank in turn sends from new ones, in a
// block that one of them keeps alive in some rounds and not in others.
void small_reallocations(Case& c, MemoryPair memory) {
  std::optional<Buffer> kept;
  for (int message = 0; message < 48; ++message) {
    const int sender = message % c.size();
    const int round = message / c.size();
    const Memory own = c.rank() == sender ? memory.from : memory.to;
    if (round % 3 == 0) kept.reset();
    if (round % 3 == 1) kept.emplace(own, 4_KiB);
    Buffer buffer(own, std::size_t{512} << round % 9);
    if (c.rank() != sender) receive_checked(c, buffer, sender, message);
    for (int peer = 0; c.rank() == sender && peer < c.size(); ++peer) {
      if (peer != sender) send_checked(c, buffer, peer, message);
    }
  }
}

bool any_rank_failed(Case& c) {
  return on_any_rank(c, testing::Test::HasFailure());
}

// Freed memory stays in use while a peer maps it. A cache may keep some, but not until the program runs out.
void freed_memory_returns(Case& c, MemoryPair memory) {
  constexpr int kRounds = 24;
  // Both ranks use this size, because either rank's buffer may be mapped.
  const std::size_t size = gpu().free_bytes() / 16 / 2_MiB * 2_MiB;
  // A cache drops a mapping when its address is used again, so the old addresses are kept reserved.
  std::vector<std::shared_ptr<void>> old_addresses;
  for (int message = 0; message < kRounds; ++message) {
    std::optional<Buffer> buffer;
    // Wrong data ends the case. Otherwise a known defect about the full device would excuse the wrong data
    // too.
    if (any_rank_failed(c)) return;
    try {
      buffer.emplace(own_side(c, memory), size - 2 * Buffer::kGuardSize);
    } catch (const std::runtime_error& error) {
      ADD_FAILURE() << "the device is full of freed buffers, after " << message << " of " << size / 1_MiB
                    << " MiB: " << error.what();
    }
    if (any_rank_failed(c)) return;
    buffer->frame(1_MiB);
    transfer_checked(c, *buffer, message);
    buffer.reset();
    old_addresses.push_back(gpu().reserve_addresses(size));
  }
}

}  // namespace

void define_cases(Catalog& catalog) {
  define_handle_cases(catalog);
  auto pairs = pairs_of({Memory::device, Memory::async});
  pairs.insert(pairs.end(), {{Memory::pool, Memory::pool}, {Memory::vmm, Memory::vmm}});
  const auto add = [&](const std::string& family, Ranks ranks, const Reach& reach,
                       const Catalog::Body& body) {
    catalog.add({"ipc/" + family, ranks, {"3.2"}}, reach, body);
  };
  const Reach device = over(like_pairs_of({Memory::device}));
  add("transfer", Ranks{2}, over(pairs, Level::smoke), repeated_transfer);
  add("interior", Ranks{2}, over(pairs, Level::smoke), interior_pointer);
  add("reallocated", Ranks{2}, over(pairs, Level::smoke), send_after_reallocation);
  add("many_buffers", Ranks{2}, over(pairs), many_live_buffers);
  add("slices_in_flight", Ranks{2}, device, slices_in_flight);
  add("large_in_flight", Ranks{2}, device, large_in_flight);
  // This case comes last of those on two ranks, because it may leave the device full.
  CaseTraits may_fill;
  may_fill.disrupts_gpu = true;
  catalog.add(with_traits({"ipc/freed", Ranks{2}, {"3.2"}}, may_fill), device, freed_memory_returns);
  add("several_peers", Ranks{3}, over(pairs), several_peers);
  add("small_reallocated", Ranks{4}, device, small_reallocations);
}

}  // namespace gamut
