// Checks each feature of kernels that softgpu models. It passes on a GPU too, when nvcc compiles it.
// Build it with library.cu and -rdc=true.
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdio>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <vector>

extern __device__ int calls_of_library;
__device__ int tripled(int x);
extern __shared__ int second[];

namespace {

int failures = 0;

#define CHECK(condition) \
  if (!(condition)) failures += std::printf("line %d: %s does not hold\n", __LINE__, #condition) > 0
#define GIVES(wanted, call)                                \
  if (const cudaError_t error = (call); error != (wanted)) \
  failures += std::printf("line %d: %s gave %d\n", __LINE__, #call, error) > 0
#define OK(call) GIVES(cudaSuccess, call)

template <typename Value>
Value* on_device(const std::vector<Value>& values) {
  Value* copy = nullptr;
  OK(cudaMalloc(&copy, sizeof(Value) * values.size()));
  OK(cudaMemcpy(copy, values.data(), sizeof(Value) * values.size(), cudaMemcpyDefault));
  return copy;
}

int* zeros(std::size_t count) {
  return on_device(std::vector<int>(count));
}

template <typename Value>
std::vector<Value> on_host(const Value* values, std::size_t count) {
  std::vector<Value> copy(count);
  OK(cudaGetLastError());
  OK(cudaMemcpy(copy.data(), values, sizeof(Value) * count, cudaMemcpyDefault));
  return copy;
}

std::vector<int> counting(std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

__global__ void number_threads(int* out) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int number = block * blockDim.x * blockDim.y * blockDim.z + thread;
  out[number] += number;
}

void grids() {
  constexpr int kThreads = 17 * 9 * 5 * 7 * 3 * 2;
  int* out = zeros(kThreads);
  number_threads<<<dim3(17, 9, 5), dim3(7, 3, 2)>>>(out);
  CHECK(on_host(out, kThreads) == counting(kThreads));
}

__global__ void reverse_twice(int* out) {
  __shared__ int first[100];
  if (threadIdx.x >= 100) return;
  first[threadIdx.x] = blockIdx.x * 100 + threadIdx.x;
  __syncthreads();
  second[threadIdx.x] = first[99 - threadIdx.x];
  const int odd = __syncthreads_count(threadIdx.x % 2);
  out[blockIdx.x * 100 + threadIdx.x] = second[99 - threadIdx.x] + odd - 50;
}

void shared_memory() {
  int* out = zeros(300);
  reverse_twice<<<3, 128, 400>>>(out);
  CHECK(on_host(out, 300) == counting(300));
}

__global__ void use_warps(int* out) {
  int sum = threadIdx.x;
  for (int distance = 8; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance, 16);
  const unsigned thirds = __ballot_sync(~0U, threadIdx.x % 3 == 0);
  if (threadIdx.x % 3 == 0) sum += __shfl_sync(thirds, threadIdx.x, __ffs(thirds) - 1) * 1000;
  __syncwarp();
  out[threadIdx.x] = sum + __reduce_add_sync(~0U, 3) - 96;
}

void warps() {
  int* out = zeros(max(64, 1U));
  use_warps<<<1, 64>>>(out);
  const std::vector<int> sums = on_host(out, 64);
  for (int i = 0; i < 64; ++i) CHECK(sums[i] == 120 + i / 16 * 256 + (i % 3 == 0 && i > 32 ? 33000 : 0));
}

struct Totals {
  int highest;
  unsigned wrapped;
  double sum;
  __half half_sum;
  int lock;
  int guarded;
};

__global__ void use_atomics(Totals* totals) {
  const int number = blockIdx.x * blockDim.x + threadIdx.x;
  atomicMax(&totals->highest, number);
  atomicInc(&totals->wrapped, 99);
  atomicAdd(&totals->sum, 0.5);
  atomicAdd(&totals->half_sum, __float2half(1));
  while (atomicCAS(&totals->lock, 0, 1) != 0) {
  }
  __threadfence();
  volatile int& guarded = totals->guarded;
  guarded = guarded + 1;
  __threadfence();
  atomicExch(&totals->lock, 0);
}

void atomics() {
  Totals* totals = on_device(std::vector<Totals>(1));
  use_atomics<<<7, 50>>>(totals);
  const Totals found = on_host(totals, 1)[0];
  CHECK(found.highest == 349 && found.wrapped == 50 && found.sum == 175 && found.guarded == 350);
  CHECK(__half2float(found.half_sum) == 350);
}

__device__ int primes[5] = {2, 3, 5};
__device__ int* second_prime = &primes[1];
__constant__ double factors[2] = {1.5, 2.5};

__global__ void use_variables(int index) {
  primes[4] = *second_prime * factors[index] * 2;
}

void variables() {
  int found[5] = {};
  const double ten = 10;
  use_variables<<<1, 1>>>(1);
  OK(cudaMemcpyFromSymbol(found, primes, sizeof found));
  CHECK(found[2] == 5 && found[3] == 0 && found[4] == 15);
  OK(cudaMemcpyToSymbol(factors, &ten, sizeof ten));
  use_variables<<<1, 1>>>(0);
  OK(cudaMemcpyFromSymbol(found, primes, sizeof found));
  CHECK(found[4] == 60);
}

struct Shape {
  __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ int (*functions[2])(int) = {fibonacci, tripled};

__global__ void make_shape(Shape** shape) {
  *shape = new Square;
}

__global__ void call_functions(Shape** shape, int* out) {
  out[threadIdx.x] = functions[threadIdx.x](10) + (*shape)->corners();
  __syncthreads();
  if (threadIdx.x == 0) free(*shape);
}

void calls() {
  Shape** shape = on_device(std::vector<Shape*>(1));
  int* out = zeros(2);
  make_shape<<<1, 1>>>(shape);
  call_functions<<<1, 2>>>(shape, out);
  CHECK(on_host(out, 2) == (std::vector{59, 34}));
  int count = 0;
  OK(cudaMemcpyFromSymbol(&count, calls_of_library, sizeof count));
  CHECK(count == 101);
}

__global__ void print_values() {
  printf("printed: %5.2f|%-4d|%llx|%s|%c|%%\n", 3.14159, -7, 1ULL << 40, "text", 'c');
}

// Each block of CUB's scan spins on the block before it.
void scan() {
  constexpr int kCount = 1 << 20;
  int* values = on_device(std::vector<int>(kCount, 1));
  void* scratch = nullptr;
  std::size_t bytes = 0;
  OK(cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, kCount));
  OK(cudaMalloc(&scratch, bytes));
  OK(cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, kCount));
  CHECK(on_host(values, kCount) == counting(kCount));
}

__global__ void reverse_across_blocks(int* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int other = values[grid.size() - 1 - grid.thread_rank()];
  grid.sync();
  values[grid.thread_rank()] = other;
}

void cooperative_launch() {
  std::vector<int> wanted = counting(640);
  int* values = on_device(wanted);
  void* arguments[] = {&values};
  const void* kernel = reinterpret_cast<const void*>(reverse_across_blocks);
  OK(cudaLaunchCooperativeKernel(kernel, 10, 64, arguments));
  std::reverse(wanted.begin(), wanted.end());
  CHECK(on_host(values, 640) == wanted);
  GIVES(cudaErrorCooperativeLaunchTooLarge, cudaLaunchCooperativeKernel(kernel, 100000, 64, arguments));
  cudaGetLastError();
}

__global__ void append_digit(int* number, int digit) {
  *number = *number * 10 + digit;
}

void graphs() {
  int* number = zeros(1);
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t nodes[3] = {};
  OK(cudaGraphCreate(&graph, 0));
  for (int digit = 1; digit <= 2; ++digit) {
    void* arguments[] = {&number, &digit};
    const cudaKernelNodeParams launch{reinterpret_cast<void*>(append_digit), 1, 1, 0, arguments, nullptr};
    OK(cudaGraphAddKernelNode(&nodes[2 * digit - 2], graph, &nodes[1], digit - 1, &launch));
    if (digit == 1) OK(cudaGraphAddEmptyNode(&nodes[1], graph, nodes, 1));
  }
  cudaGraphExec_t executable = nullptr;
  OK(cudaGraphInstantiate(&executable, graph, 0));
  OK(cudaGraphDestroy(graph));
  for (int round = 0; round < 2; ++round) OK(cudaGraphLaunch(executable, nullptr));
  CHECK(on_host(number, 1)[0] == 1212);
}

void copies_in_three_dimensions() {
  std::vector<int> cube = counting(64);
  cudaMemcpy3DParms copy{};
  copy.extent = make_cudaExtent(2 * sizeof(int), 2, 2);
  OK(cudaMalloc3D(&copy.dstPtr, copy.extent));
  copy.srcPtr = make_cudaPitchedPtr(cube.data(), 4 * sizeof(int), 4, 4);
  copy.srcPos = make_cudaPos(sizeof(int), 2, 1);
  copy.kind = cudaMemcpyDefault;
  OK(cudaMemcpy3D(&copy));
  OK(cudaMemset2D(copy.dstPtr.ptr, copy.dstPtr.pitch, 0, sizeof(int), 2));
  std::vector<int> corner(8);
  OK(cudaMemcpy2D(corner.data(), 8, copy.dstPtr.ptr, copy.dstPtr.pitch, 8, 4, cudaMemcpyDefault));
  CHECK(corner == (std::vector{0, 26, 0, 30, 41, 42, 45, 46}));
}

__global__ void __launch_bounds__(64) bounded() {}

void limits() {
  bounded<<<1, 65>>>();
  GIVES(cudaErrorInvalidValue, cudaGetLastError());
  bounded<<<1, 1, 50000>>>();
  GIVES(cudaErrorInvalidValue, cudaGetLastError());
  OK(cudaFuncSetAttribute(bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000));
  bounded<<<1, 1, 50000>>>();
  OK(cudaGetLastError());
  bounded<<<0, 1>>>();
  CHECK(cudaGetLastError() != cudaSuccess);
  cudaFuncAttributes attributes{};
  OK(cudaFuncGetAttributes(&attributes, bounded));
  CHECK(attributes.maxThreadsPerBlock == 64 && attributes.maxDynamicSharedSizeBytes == 50000);
  OK(cudaFuncGetAttributes(&attributes, reverse_twice));
  CHECK(attributes.sharedSizeBytes == 400);
  int blocks = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, number_threads, 1024, 0));
  CHECK(blocks == 2);
}

// The memory is freed, and its address is used again, before the first kernel runs.
void memory_in_stream_order() {
  int* out = zeros(2);
  for (int digit = 1; digit <= 2; ++digit) {
    int* scratch = nullptr;
    OK(cudaMallocAsync(&scratch, sizeof(int), nullptr));
    OK(cudaMemsetAsync(scratch, 0, sizeof(int)));
    append_digit<<<1, 1>>>(scratch, digit);
    OK(cudaMemcpyAsync(out + digit - 1, scratch, sizeof(int), cudaMemcpyDefault));
    OK(cudaFreeAsync(scratch, nullptr));
  }
  CHECK(on_host(out, 2) == (std::vector{1, 2}));
}

__global__ void wait_for_flag(const volatile int* flag) {
  while (*flag == 0) {
  }
}

void waiting_for_the_host() {
  int* flag = nullptr;
  OK(cudaMallocHost(&flag, sizeof(int)));
  *flag = 0;
  wait_for_flag<<<1, 1>>>(flag);
  for (int i = 0; i < 30; ++i) GIVES(cudaErrorNotReady, cudaStreamQuery(nullptr));
  *static_cast<volatile int*>(flag) = 1;
  OK(cudaDeviceSynchronize());
}

}  // namespace

int main() {
  for (const auto check :
       {grids, shared_memory, warps, atomics, variables, calls, scan, cooperative_launch, graphs,
        copies_in_three_dimensions, limits, memory_in_stream_order, waiting_for_the_host})
    check();
  print_values<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
  std::printf("%d failures\n", failures);
  return failures != 0;
}
