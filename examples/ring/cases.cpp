// A project's own cases, with Gamut's buffers and main. Each case's name starts with the program's name.
#include "suites/support/case.h"

namespace gamut {
namespace {

// Each rank sends to the right, and receives from the left.
void shift(Case& c, MemoryPair memory) {
  const int right = (c.rank() + 1) % c.size();
  const int left = (c.rank() + c.size() - 1) % c.size();
  Buffer out(memory.from, 1_MiB);
  Buffer in(memory.to, 1_MiB);
  out.fill(c.pattern(c.rank(), /*message=*/0));
  in.poison(c.pattern(left, /*message=*/0));
  REQUIRE_MPI(MPI_Sendrecv(out.data(), out.count(), MPI_BYTE, right, 0, in.data(), in.count(), MPI_BYTE, left,
                           0, c.comm(), MPI_STATUS_IGNORE));
  EXPECT_HOLDS(in, c.pattern(left, /*message=*/0));
}

}  // namespace

void define_cases(Catalog& catalog) {
  catalog.add("ring/shift", Ranks{3}, pairs_of({Memory::host, Memory::device}), shift);
}

}  // namespace gamut
