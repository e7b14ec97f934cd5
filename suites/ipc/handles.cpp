// CUDA's IPC calls by themselves. MPI only carries the handles, as host data, so these cases tell a machine
// on which IPC cannot work from an MPI that misuses it.
#include "suites/ipc/handles.h"

#include "kernels/device.h"
#include "kernels/launch.h"
#include "kernels/mismatch.h"
#include "suites/support/case.h"

namespace gamut {
namespace {

constexpr std::size_t kSize = 2_MiB;

// A peer's Buffer, seen through a handle.
class PeerBuffer {
 public:
  explicit PeerBuffer(const IpcHandle& handle) : mapping_(handle) {}

  void fill(const Pattern& pattern) const { launch(Fill{pattern}, message(), Memory::device); }
  std::optional<std::string> mismatch(const Pattern& expected) const {
    return find_mismatch(message(), Memory::device, expected);
  }
  void* address() const { return mapping_.data(); }

 private:
  Span message() const { return {static_cast<std::uint8_t*>(mapping_.data()) + Buffer::kGuardSize, kSize}; }

  IpcMapping mapping_;
};

// Rank 0 fills a buffer and exports it. Both ranks get the handle, unless CUDA refused.
struct Offer {
  Offer(Case& c, Memory memory, int message) {
    if (c.rank() == 0) {
      buffer.emplace(memory, kSize);
      buffer->fill(c.pattern(0, message));
      handle = ipc_export(buffer->allocation());
    }
    REQUIRE_MPI(MPI_Bcast(&handle, sizeof handle, MPI_BYTE, 0, c.comm()));
  }

  std::optional<Buffer> buffer;
  std::optional<IpcHandle> handle;
};

constexpr const char* kRefused = "cudaIpcGetMemHandle refused cudaMalloc memory";

// CUDA promises handles only for cudaMalloc memory. It may refuse any other, but a handle that it does give
// has to work, in both directions.
void export_and_open(Case& c, Memory memory) {
  const Offer offer(c, memory, 0);
  if (c.rank() == 0) c.record("exported", offer.handle ? 1 : 0);
  if (!offer.handle) {
    if (memory == Memory::device) ADD_FAILURE() << kRefused;
    return;
  }
  if (c.rank() == 1) {
    const PeerBuffer peer(*offer.handle);
    EXPECT_HOLDS(peer, c.pattern(0, 0)) << ", read through the handle";
    peer.fill(c.pattern(1, 0));
  }
  REQUIRE_MPI(MPI_Barrier(c.comm()));
  if (c.rank() == 0) {
    EXPECT_HOLDS(*offer.buffer, c.pattern(1, 0)) << ", written through the handle";
  }
}

// MPIs compare handles to notice that an address now belongs to another allocation.
void handle_after_reallocation(Case& c) {
  std::optional<IpcHandle> previous;
  for (int round = 0; round < 4; ++round) {
    const Offer offer(c, Memory::device, round);
    ASSERT_TRUE(offer.handle) << kRefused;
    if (offer.handle == previous) ADD_FAILURE() << "a new allocation got the handle of a freed one";
    previous = offer.handle;
    if (c.rank() == 1) {
      EXPECT_HOLDS(PeerBuffer(*offer.handle), c.pattern(0, round)) << ", in round " << round;
    }
    REQUIRE_MPI(MPI_Barrier(c.comm()));
  }
}

// Opening a handle again counts a reference to the same mapping.
void handle_opened_twice(Case& c) {
  const Offer offer(c, Memory::device, 0);
  ASSERT_TRUE(offer.handle) << kRefused;
  if (c.rank() == 1) {
    const PeerBuffer first(*offer.handle);
    EXPECT_EQ(PeerBuffer(*offer.handle).address(), first.address());
    EXPECT_HOLDS(first, c.pattern(0, 0)) << ", after the second mapping was closed";
  }
  REQUIRE_MPI(MPI_Barrier(c.comm()));
}

}  // namespace

void define_handle_cases(Catalog& catalog) {
  const auto add = [&](const std::string& variant, Memory memory, const std::function<void(Case&)>& body) {
    catalog.add(
        {"ipc/handle/" + variant, Ranks{2}, {memory, Memory::device}, /*needs_gpu_aware_mpi=*/false, body});
  };
  for (const Memory memory : kAllMemory) {
    add(std::string(name(memory)), memory, [memory](Case& c) { export_and_open(c, memory); });
  }
  add("reallocated", Memory::device, handle_after_reallocation);
  add("opened_twice", Memory::device, handle_opened_twice);
}

}  // namespace gamut
