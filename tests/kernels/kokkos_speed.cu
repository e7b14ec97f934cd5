// Compares softgpu's kernels with the same source under Kokkos Serial. docs/speed.md says how to build it.
#include <sys/resource.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdio>
#include <ctime>

namespace {

constexpr int kSide = 2048;
constexpr int kTries = 7;

// Returns the least processor time of several tries. The first try also compiles the kernel.
template <typename Work>
double best_seconds(Work work) {
  double best = 1e9;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const std::clock_t start = std::clock();
    work();
    Kokkos::fence();
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

struct Times {
  double stencil;
  double tiled_stencil;
  double reduction;
  double sum;
};

template <typename Space>
Times measure() {
  const Kokkos::View<double**, Space> from("from", kSide, kSide);
  const Kokkos::View<double**, Space> to("to", kSide, kSide);
  Kokkos::deep_copy(from, 1.0);
  Times times{};
  const double* in = from.data();
  double* out = to.data();
  times.stencil = best_seconds([&] {
    Kokkos::parallel_for(
        Kokkos::RangePolicy<Space>(kSide, kSide * (kSide - 1)),
        KOKKOS_LAMBDA(int i) { out[i] = 0.25 * (in[i - 1] + in[i + 1] + in[i - kSide] + in[i + kSide]); });
  });
  times.tiled_stencil = best_seconds([&] {
    const Kokkos::MDRangePolicy<Space, Kokkos::Rank<2>> interior({1, 1}, {kSide - 1, kSide - 1});
    Kokkos::parallel_for(
        interior, KOKKOS_LAMBDA(int i, int j) {
          to(i, j) = 0.25 * (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1));
        });
  });
  times.reduction = best_seconds([&] {
    Kokkos::parallel_reduce(
        Kokkos::RangePolicy<Space>(0, to.size()),
        KOKKOS_LAMBDA(int i, double& sum) { sum += out[i] * out[i]; }, times.sum);
  });
  return times;
}

__global__ void meet() {
  __syncthreads();
}

double peak_mebibytes_after(unsigned blocks) {
  meet<<<blocks, 32>>>();
  Kokkos::fence();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace

int main() {
  const Kokkos::ScopeGuard kokkos;
  for (const unsigned blocks : {1000U, 100000U})
    std::printf("peak memory after %u blocks: %.1f MiB\n", blocks, peak_mebibytes_after(blocks));
  const Times serial = measure<Kokkos::Serial>();
  const Times soft = measure<Kokkos::Cuda>();
  std::printf("stencil with RangePolicy: %.2f times Serial\n", soft.stencil / serial.stencil);
  std::printf("stencil with MDRangePolicy: %.2f times Serial\n", soft.tiled_stencil / serial.tiled_stencil);
  std::printf("reduction: %.2f times Serial\n", soft.reduction / serial.reduction);
  return soft.sum == serial.sum ? 0 : 1;
}
