// A user's program with a kernel. Given an argument, it registers a host stand-in for the kernel.
#include <cstdio>

#include "softgpu/control.h"

__global__ void count_up(int* out, int first) {
  out[threadIdx.x] = first + static_cast<int>(threadIdx.x);
}

void count_up_on_host(const SoftgpuLaunchCall* call) {
  auto* out =
      static_cast<int*>(softgpuAlias(*static_cast<int**>(call->arguments[0]), call->block[0] * sizeof(int)));
  for (unsigned i = 0; out != nullptr && i < call->block[0]; ++i)
    out[i] = *static_cast<int*>(call->arguments[1]) + static_cast<int>(i);
}

int main(int argc, char** /*argv*/) {
  const std::size_t sizes[] = {sizeof(int*), sizeof(int)};
  if (argc > 1) softgpuRegisterKernel("count_up", count_up_on_host, sizes, 2);
  int* numbers = nullptr;
  int last = 0;
  cudaMalloc(&numbers, 8 * sizeof(int));
  count_up<<<1, 8>>>(numbers, 10);
  cudaMemcpy(&last, numbers + 7, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("last = %d\n", last);
}
