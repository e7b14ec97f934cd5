#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "suites/amr/amr.h"

namespace gamut {
namespace {

constexpr int kGrowth = 10;
constexpr int kRepeats = 3;

double heap_bytes() {
#if __GLIBC_PREREQ(2, 33)
  const struct mallinfo2 heap = mallinfo2();
#else
  const struct mallinfo heap = mallinfo();
#endif
  return static_cast<double>(heap.uordblks) + static_cast<double>(heap.hblkhd);
}

// Looks at the heap whenever the ranks meet, which they do in each step and within each regrid.
class WatchfulNetwork : public MpiNetwork {
 public:
  using MpiNetwork::MpiNetwork;

  std::vector<std::uint64_t> gather(const std::vector<std::uint64_t>& own) override {
    peak_ = std::max(peak_, heap_bytes());
    return MpiNetwork::gather(own);
  }
  double growth() const { return peak_ - start_; }

 private:
  double start_ = heap_bytes();
  double peak_ = start_;
};

struct CostPerBlock {
  double seconds = HUGE_VAL;  // This is the time of one step.
  double bytes = HUGE_VAL;    // This is the sum over all ranks.
};

void measure(Case& c, int tiles, CostPerBlock& least) {
  const amr::Problem problem = amr::Problem::in(3, tiles);
  WatchfulNetwork network(c);
  const auto start = std::chrono::steady_clock::now();
  amr::Simulation simulation(problem, {network});
  run_checked(c, simulation, problem.cycles);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  double bytes = 0;
  for (const std::uint64_t own : network.gather({static_cast<std::uint64_t>(network.growth())}))
    bytes += static_cast<double>(own);
  const amr::Statistics& statistics = simulation.statistics();
  least.seconds = std::min(least.seconds, time.count() / static_cast<double>(statistics.block_steps));
  least.bytes = std::min(least.bytes, bytes / statistics.most_blocks);
}

}  // namespace

void measure_scaling(Case& c, MemoryPair /*memory*/) {
  CostPerBlock small;
  CostPerBlock large;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    measure(c, 1, small);
    measure(c, kGrowth, large);
  }
  if (c.rank() != 0) return;
  c.record("time_per_block_ratio", large.seconds / small.seconds);
  c.record("memory_per_block_ratio", large.bytes / small.bytes);
}

}  // namespace gamut
