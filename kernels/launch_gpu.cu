#include <algorithm>

#include "kernels/cuda_error.h"
#include "kernels/device.h"
#include "kernels/launch_gpu.h"

namespace gamut {
namespace {

constexpr unsigned kThreads = 256;
constexpr std::size_t kMostBlocks = 4096;

// A variable rather than an allocation, which would disturb the addresses that cases get.
__device__ WrongBytes total_wrong;

__device__ std::size_t first_index() {
  return 2 * (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
}
__device__ std::size_t stride() {
  return 2 * std::size_t{gridDim.x} * blockDim.x;
}

__global__ void fill_kernel(Fill fill, Span span) {
  for (std::size_t index = first_index(); index < span.words(); index += stride())
    run_on_pair(fill, span, index);
}

__global__ void check_kernel(Check check, Span span) {
  WrongBytes wrong;
  for (std::size_t index = first_index(); index < span.words(); index += stride())
    run_on_pair(check, span, index, wrong);
  if (wrong.count == 0) return;  // so right data costs no write at all
  atomicAdd(&total_wrong.count, wrong.count);
  atomicAdd(&total_wrong.untouched, wrong.untouched);
  atomicMin(&total_wrong.first, wrong.first);
  atomicMax(&total_wrong.last, wrong.last);
}

unsigned blocks(Span span) {
  return static_cast<unsigned>(std::min(span.words() / (2 * kThreads) + 1, kMostBlocks));
}

void finish(const char* kernel) {
  throw_on_error(cudaGetLastError(), kernel);
  throw_on_error(cudaStreamSynchronize(kernel_stream()), kernel);
}

}  // namespace

void launch_on_gpu(const Fill& fill, Span span) {
  cudaGetLastError();  // the MPI may have left one
  fill_kernel<<<blocks(span), kThreads, 0, kernel_stream()>>>(fill, span);
  finish("the fill kernel");
}

void launch_on_gpu(const Check& check, Span span, WrongBytes& wrong) {
  cudaGetLastError();
  void* total = nullptr;
  throw_on_error(cudaGetSymbolAddress(&total, total_wrong), "cudaGetSymbolAddress");
  device_copy(total, &wrong, sizeof wrong);
  check_kernel<<<blocks(span), kThreads, 0, kernel_stream()>>>(check, span);
  finish("the check kernel");
  device_copy(&wrong, total, sizeof wrong);
}

}  // namespace gamut
