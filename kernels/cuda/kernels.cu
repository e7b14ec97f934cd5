#include <algorithm>

#include "kernels/cell_kernels.h"
#include "kernels/cuda/calls.h"
#include "kernels/cuda/cuda_gpu.h"
#include "kernels/launch.h"
#include "kernels/softgpu_lookup.h"

namespace gamut {
namespace {

constexpr unsigned kThreads = 256;
constexpr int kCellThreads = 128;
constexpr std::size_t kMostBlocks = 4096;
#ifdef __SOFTGPU__
constexpr bool kIsFromToolkit = true;
#else
constexpr bool kIsFromToolkit = false;
#endif

// This is a variable because an allocation would change the addresses that cases get.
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
  if (wrong.count == 0) return;  // Correct data costs no write at all.
  atomicAdd(&total_wrong.count, wrong.count);
  atomicAdd(&total_wrong.untouched, wrong.untouched);
  atomicMin(&total_wrong.first, wrong.first);
  atomicMax(&total_wrong.last, wrong.last);
}

template <typename Kernel>
__global__ void cell_kernel(Kernel kernel, const double* from, double* to) {
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (index < kernel.size.product()) kernel(from, to, index);
}

unsigned blocks(Span span) {
  return static_cast<unsigned>(std::min(span.words() / (2 * kThreads) + 1, kMostBlocks));
}

// The MPI may have left an error, which the next launch would report as its own.
void clear_last_error() {
  cudaGetLastError();
}

void finish(const char* kernel, GpuStream stream) {
  throw_on_error(cudaGetLastError(), kernel);
  throw_on_error(cudaStreamSynchronize(native(stream)), kernel);
}

template <typename Kernel>
void enqueue_on_cells(const Kernel& kernel, const double* from, double* to, GpuStream stream) {
  clear_last_error();
  const int cell_blocks = (kernel.size.product() + kCellThreads - 1) / kCellThreads;
  cell_kernel<<<cell_blocks, kCellThreads, 0, native(stream)>>>(kernel, from, to);
  throw_on_error(cudaGetLastError(), "a kernel of the mesh");
}

}  // namespace

// NVIDIA's driver cannot load what the toolkit has compiled.
bool CudaGpu::has_kernels() const {
  return !kIsFromToolkit || GAMUT_SOFTGPU(softgpuLaunch) != nullptr;
}

bool CudaGpu::has_kernels_for_softgpu() const {
  return kIsFromToolkit;
}

void CudaGpu::run(const Fill& fill, Span span) {
  clear_last_error();
  fill_kernel<<<blocks(span), kThreads, 0, native(stream())>>>(fill, span);
  finish("the fill kernel", stream());
}

void CudaGpu::run(const Check& check, Span span, WrongBytes& wrong) {
  clear_last_error();
  void* total = nullptr;
  throw_on_error(cudaGetSymbolAddress(&total, total_wrong), "cudaGetSymbolAddress");
  const Span total_on_device{static_cast<std::uint8_t*>(total), sizeof wrong};
  upload(reinterpret_cast<std::uint8_t*>(&wrong), total_on_device, Memory::device);
  check_kernel<<<blocks(span), kThreads, 0, native(stream())>>>(check, span);
  finish("the check kernel", stream());
  download(total_on_device, Memory::device, reinterpret_cast<std::uint8_t*>(&wrong));
}

void CudaGpu::enqueue(const Resample& kernel, const double* from, double* to) {
  enqueue_on_cells(kernel, from, to, stream());
}

void CudaGpu::enqueue(const FaceFlux& kernel, const double* from, double* to) {
  enqueue_on_cells(kernel, from, to, stream());
}

void CudaGpu::enqueue(const ApplyFlux& kernel, const double* from, double* to) {
  enqueue_on_cells(kernel, from, to, stream());
}

}  // namespace gamut
