// These cases send host messages through a stack whose fresh memory is not zero. A field that the stack
// forgot to initialize then goes wrong every time, and not at random.
#include <malloc.h>

#include <deque>

#include "kernels/softgpu_lookup.h"
#include "suites/support/transfer.h"

namespace gamut {
namespace {

constexpr std::size_t kEager = 64;
constexpr std::size_t kRendezvous = 1_MiB;
// Several messages go at once, so that a pool of requests hands out more than its first entry.
constexpr int kAtOnce = 6;

// Sends messages from `sender` to the other rank. Unexpected messages all arrive before a receive is posted.
void burst(Case& c, Memory memory, std::size_t size, bool is_expected, int sender) {
  std::deque<Buffer> buffers;
  std::vector<MPI_Request> requests(kAtOnce);
  std::vector<MPI_Status> statuses(kAtOnce);
  const int peer = 1 - c.rank();
  if (c.rank() == sender && is_expected) await_signal(c, peer);
  for (int tag = 0; tag < kAtOnce; ++tag) {
    Buffer& buffer = buffers.emplace_back(memory, size);
    if (c.rank() == sender) {
      buffer.fill(c.pattern(sender, tag));
      REQUIRE_MPI(MPI_Isend(buffer.data(), buffer.count(), MPI_BYTE, peer, tag, c.comm(), &requests[tag]));
      continue;
    }
    buffer.poison(c.pattern(sender, tag));
    if (!is_expected) REQUIRE_MPI(MPI_Probe(sender, tag, c.comm(), MPI_STATUS_IGNORE));
    REQUIRE_MPI(MPI_Irecv(buffer.data(), buffer.count(), MPI_BYTE, sender, tag, c.comm(), &requests[tag]));
  }
  if (c.rank() != sender && is_expected) signal(c, sender);
  REQUIRE_MPI(MPI_Waitall(kAtOnce, requests.data(), statuses.data()));
  for (int tag = 0; tag < kAtOnce && c.rank() != sender; ++tag)
    expect_received(c, buffers[tag], statuses[tag], sender, tag);
}

std::uint64_t ipc_opens() {
  const auto count = GAMUT_SOFTGPU(softgpuIpcOpens);
  return count != nullptr ? count() : 0;
}

void traffic(Case& c, Memory memory) {
  for (const std::size_t size : {kEager, kRendezvous}) {
    for (const bool is_expected : {true, false}) {
      const std::string kind = std::string(is_expected ? "expected " : "unexpected ") +
                               (size == kEager ? "eager " : "rendezvous ") + std::string(name(memory)) +
                               " messages";
      if (c.rank() == 0) c.state("last_traffic", kind);
      const std::uint64_t opened = ipc_opens();
      for (const int sender : {0, 1}) burst(c, memory, size, is_expected, sender);
      if (memory == Memory::host && ipc_opens() != opened)
        ADD_FAILURE_AT(nullptr, -1) << "the stack tried to open a CUDA IPC handle for " << kind;
    }
  }
}

void host_traffic(Case& c) {
  traffic(c, Memory::host);
}

void host_after_device_traffic(Case& c) {
  traffic(c, Memory::device);
  traffic(c, Memory::host);
}

}  // namespace

void define_cases(Catalog& catalog) {
  const auto add = [&](const std::string& name, std::optional<int> poison, bool psm2_cuda, Level level) {
    CaseDefinition definition{
        "uninit/" + name, Ranks{2}, {}, !poison, poison ? host_traffic : host_after_device_traffic};
    if (psm2_cuda) definition.memory = {Memory::device};
    definition.level = level;
    definition.start = Start::usual;
    definition.before_init = [=](DeviceKind device) {
      setenv("PSM2_CUDA", psm2_cuda && device != DeviceKind::none ? "1" : "0", 1);
      // glibc fills what it hands out with the complement of the low byte, and takes 0 for "off".
      if (poison) mallopt(M_PERTURB, 0x100 | (~*poison & 0xff));
    };
    catalog.add(definition);
  };
  for (const bool psm2_cuda : {false, true}) {
    const std::string variant = psm2_cuda ? "/psm2_cuda_1" : "/psm2_cuda_0";
    add("heap_5a" + variant, 0x5a, psm2_cuda, Level::standard);
    add("heap_01" + variant, 0x01, psm2_cuda, Level::standard);
    add("heap_ff" + variant, 0xff, psm2_cuda, Level::standard);
    add("heap_80" + variant, 0x80, psm2_cuda, Level::full);
  }
  // PSM2 takes no device memory with PSM2_CUDA=0.
  add("after_device", std::nullopt, /*psm2_cuda=*/true, Level::standard);
}

}  // namespace gamut
