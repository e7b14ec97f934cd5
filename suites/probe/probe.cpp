// What the harness launches to learn about a configuration. It is not a suite that users choose.
#include "suites/lib/mpi/tunables.h"
#include "suites/support/transfer.h"

namespace gamut {
namespace {

// Times the kernels for `gamut benchmark`. They take turns, and each keeps its best time.
void time_kernels(Case& c) {
  for (const std::size_t size : {4_MiB, 64_MiB}) {
    const Pattern pattern = c.pattern(0, 0);
    Buffer buffer(Memory::host, size);
    Buffer copy(Memory::host, size);
    std::map<std::string, double> best;
    const auto time = [&](const char* name, const auto& action) {
      const double start = MPI_Wtime();
      action();
      best[name] = std::max(best[name], static_cast<double>(size) / (MPI_Wtime() - start) / 1e9);
    };
    for (int round = 0; round < 20; ++round) {
      time("fill", [&] { buffer.fill(pattern); });
      time("check", [&] { EXPECT_HOLDS(buffer, pattern); });
      time("memcpy", [&] { std::memcpy(copy.data(), buffer.data(), size); });
      c.progress();
    }
    for (const auto& [name, speed] : best) c.record(name + "_gb_s_at_" + std::to_string(size / 1_MiB), speed);
  }
}

void list_tunables(Case& c) {
  for (const auto& [name, tunable] : tunables_named_in(protocol::kTunablesToList)) {
    if (c.rank() == 0) c.state(name, tunable.value + "\n" + tunable.choices + "\n" + tunable.description);
  }
}

}  // namespace

void define_cases(Catalog& catalog) {
  catalog.add({"probe/kernels", Ranks{1}, {Memory::host}, /*needs_gpu_aware_mpi=*/false, time_kernels});
  catalog.add({"probe/tunables", Ranks{2}, {}, /*needs_gpu_aware_mpi=*/false, list_tunables});
  for (const Memory memory : {Memory::host, Memory::device}) {
    const auto transfer = [memory](Case& c) {
      Buffer buffer(memory, 1_MiB);
      for (int message = 0; message < 2; ++message) {
        buffer.frame(message == 0 ? 8 : 1_MiB);
        transfer_checked(c, buffer, message);
      }
    };
    // The case runs whatever the MPI claims, because its purpose is to see what the MPI does.
    catalog.add(
        {"probe/" + std::string(name(memory)), Ranks{2}, {memory}, /*needs_gpu_aware_mpi=*/false, transfer});
  }
}

}  // namespace gamut
