// What nvcc's output calls: it declares its kernels and variables as a program starts, and launches in two
// steps. Trailing parameters that do not matter are left out.
#include <array>

#include "runtime/forward.h"

namespace softgpu {
namespace {

struct Dim3 {
  unsigned x, y, z;
};

struct Configuration {
  Dim3 grid;
  Dim3 block;
  std::size_t shared_bytes;
  CUstream stream;
};

// This is a stack, because evaluating the arguments of one launch may launch another kernel.
thread_local std::array<Configuration, 8> configurations;
thread_local std::size_t depth = 0;

}  // namespace

SOFTGPU_EXPORT_AS(void*, register_binary, "__cudaRegisterFatBinary", void* binary) {
  return binary;  // The pointer serves as the module's handle.
}
SOFTGPU_EXPORT_AS(void, finish_binary, "__cudaRegisterFatBinaryEnd", void) {}
SOFTGPU_EXPORT_AS(void, unregister_binary, "__cudaUnregisterFatBinary", void) {}
SOFTGPU_EXPORT_AS(char, initialize_module, "__cudaInitModule", void) {
  return 1;
}
SOFTGPU_EXPORT_AS(void, register_function, "__cudaRegisterFunction", void* module, const void* key,
                  char* /*device_function*/, const char* name) {
  softgpuDeclareKernel(module, key, name);
}
SOFTGPU_EXPORT_AS(void, register_variable, "__cudaRegisterVar", void* module, const void* key,
                  char* /*device_address*/, const char* name, int /*is_extern*/, std::size_t size) {
  softgpuDeclareVariable(module, key, name, size);
}

SOFTGPU_RUNTIME(__cudaPushCallConfiguration, Dim3 grid, Dim3 block, std::size_t shared_bytes,
                CUstream stream) {
  if (depth == configurations.size()) return remember(softgpuUnmodelled("launches nested this deeply"));
  configurations[depth++] = {grid, block, shared_bytes, stream};
  return CUDA_SUCCESS;
}
SOFTGPU_RUNTIME(__cudaPopCallConfiguration, Dim3* grid, Dim3* block, std::size_t* shared_bytes,
                CUstream* stream) {
  if (depth == 0) return remember(CUDA_ERROR_INVALID_VALUE);
  const Configuration& top = configurations[--depth];
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  return CUDA_SUCCESS;
}

SOFTGPU_RUNTIME(cudaLaunchKernel, const void* key, Dim3 grid, Dim3 block, void** arguments,
                std::size_t /*shared_bytes*/, CUstream stream) {
  if (const int error = softgpuBindRuntimeContext()) return remember(error);
  const SoftgpuLaunchCall launch{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, arguments};
  return remember(softgpuLaunchKernel(key, &launch, stream));
}
SOFTGPU_PER_THREAD(cudaLaunchKernel, ptsz)

// CUDA 13 launches by a handle, for which the key serves.
SOFTGPU_RUNTIME(__cudaGetKernel, const void** handle, const void* key) {
  *handle = key;
  return CUDA_SUCCESS;
}
SOFTGPU_RUNTIME(__cudaLaunchKernel, const void* key, Dim3 grid, Dim3 block, void** arguments,
                std::size_t shared_bytes, CUstream stream) {
  return runtime_cudaLaunchKernel(key, grid, block, arguments, shared_bytes, stream);
}
SOFTGPU_PER_THREAD(__cudaLaunchKernel, ptsz)

}  // namespace softgpu
