// Makes the mistake that its argument names. Without an argument it makes none.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

constexpr int kCount = 100;

__global__ void store(int* values, int index) {
  assert(index >= 0);
  values[index] = 1;  // The tests look for this line's number.
}

__global__ void store_in_shared(int* values, int index) {
  __shared__ int tile[kCount];
  tile[index] = 1;
  __syncthreads();
  values[0] = tile[threadIdx.x];
}

__global__ void use_tensor_cores(int* values) {
  int sum = 0;
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %0}, {%0}, {%0}, {%0, %0};" : "+r"(sum));
  values[0] = sum;
}

__global__ void spin(const volatile int* flag) {
  while (*flag == 0) {
  }
}

__device__ unsigned long long nanoseconds() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void work_for(int* values, int seconds) {
  const unsigned long long start = nanoseconds();
  while (nanoseconds() - start < seconds * 1000000000ULL) values[0] += 1;
}

// The blocks of a GPU start in no promised order.
__global__ void note_last_block(int* values) {
  values[0] = static_cast<int>(blockIdx.x);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mistake = argc > 1 ? argv[1] : "";
  int* values = nullptr;
  int* pinned = nullptr;
  cudaMalloc(&values, kCount * sizeof(int));
  cudaMemset(values, 0, kCount * sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  *pinned = 0;

  if (mistake == "past_the_end") store<<<1, 1>>>(values, kCount);
  if (mistake == "never_waited_for") {
    store<<<1, 1>>>(values, kCount);
    return EXIT_SUCCESS;
  }
  if (mistake == "huge_block") store<<<1, 2048>>>(values, 0);
  if (mistake == "empty_grid") store<<<0, 1>>>(values, 0);
  if (mistake == "past_shared") store_in_shared<<<1, 1>>>(values, kCount);
  if (mistake == "assertion") store<<<1, 1>>>(values, -1);
  if (mistake == "host_memory") store<<<1, 1>>>(&argc, 0);
  if (mistake == "freed") {
    cudaFree(values);
    store<<<1, 1>>>(values, 0);
  }
  if (mistake == "no_peer_access") {
    cudaSetDevice(1);
    store<<<1, 1>>>(values, 0);
  }
  if (mistake == "tensor_cores") use_tensor_cores<<<1, 32>>>(values);
  if (mistake == "endless_spin") spin<<<1, 1>>>(values);
  if (mistake == "slow") work_for<<<1, 1>>>(values, 4);
  if (mistake == "block_order") {
    note_last_block<<<{50, 1}, {1}>>>(values);
    int last = 0;
    cudaMemcpy(&last, values, sizeof last, cudaMemcpyDeviceToHost);
    std::printf("%d\n", last);
  }

  store<<<1, 1>>>(pinned, 0);
  if (mistake == "host_reads_device") return *values;
  // The program ignores CUDA's errors, so that only softgpu's reports can fail it.
  const bool has_failed = mistake != "no_wait" && cudaDeviceSynchronize() != cudaSuccess;
  return has_failed || *pinned == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
