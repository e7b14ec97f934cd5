// A CUDA program with no MPI.
#include <cuda_runtime_api.h>

#include <cstdlib>

int main() {
  void* memory = nullptr;
  const bool works = cudaMalloc(&memory, 1 << 20) == cudaSuccess && cudaFree(memory) == cudaSuccess;
  return works ? EXIT_SUCCESS : EXIT_FAILURE;
}
