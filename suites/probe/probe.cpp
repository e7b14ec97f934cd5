// What the harness launches to learn about a configuration. It is not a suite that users choose.
#include "suites/support/transfer.h"

namespace gamut {

void define_cases(Catalog& catalog) {
  for (const Memory memory : {Memory::host, Memory::device}) {
    const auto transfer = [memory](Case& c) {
      Buffer buffer(memory, 1_MiB);
      for (int message = 0; message < 2; ++message) {
        buffer.frame(message == 0 ? 8 : 1_MiB);
        transfer_checked(c, buffer, message);
      }
    };
    // It runs whatever the MPI claims, since the point is to see what it does.
    catalog.add(
        {"probe/" + std::string(name(memory)), Ranks{2}, {memory}, /*needs_gpu_aware_mpi=*/false, transfer});
  }
}

}  // namespace gamut
