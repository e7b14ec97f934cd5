// Launching kernels, and asking what they need. Compiled code launches in two steps.
#include <algorithm>
#include <array>

#include "device_limits.h"
#include "runtime/launch.h"

namespace softgpu {
namespace {

constexpr int kInvalidConfiguration = 9;
constexpr int kInvalidDeviceFunction = 98;

// Every release's cudaFuncAttributes begins with these members.
struct FunctionAttributes {
  std::array<std::size_t, 3> sizes;
  std::array<int, 7> numbers;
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

template <typename... Rest>
int launch_through(void* entry, const void* key, Dim3 grid, Dim3 block, std::size_t shared_bytes,
                   Rest... rest) {
  CUfunction function = nullptr;
  if (const int error = find_kernel(key, function)) return error;
  const auto shared = static_cast<unsigned>(std::min<std::size_t>(shared_bytes, UINT32_MAX));
  const int error =
      forward(entry, function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, rest...);
  const bool is_valid = is_valid_shape({grid.x, grid.y, grid.z}, {block.x, block.y, block.z});
  return is_valid ? error : remember(kInvalidConfiguration);
}

}  // namespace

int find_kernel(const void* key, CUfunction& function) {
  if (const int error = softgpuBindRuntimeContext()) return remember(error);
  function = softgpuFindKernel(key);
  return remember(function != nullptr ? CUDA_SUCCESS : kInvalidDeviceFunction);
}

int launch_kernel(const void* key, Dim3 grid, Dim3 block, void** arguments, std::size_t shared_bytes,
                  CUstream stream) {
  return launch_through(DRIVER(cuLaunchKernel), key, grid, block, shared_bytes, stream, arguments,
                        static_cast<void**>(nullptr));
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
                std::size_t shared_bytes, CUstream stream) {
  return launch_kernel(key, grid, block, arguments, shared_bytes, stream);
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

SOFTGPU_RUNTIME(cudaLaunchCooperativeKernel, const void* key, Dim3 grid, Dim3 block, void** arguments,
                std::size_t shared_bytes, CUstream stream) {
  return launch_through(DRIVER(cuLaunchCooperativeKernel), key, grid, block, shared_bytes, stream, arguments);
}
SOFTGPU_PER_THREAD(cudaLaunchCooperativeKernel, ptsz)

SOFTGPU_RUNTIME(cudaGetFuncBySymbol, CUfunction* function, const void* key) {
  return function != nullptr ? find_kernel(key, *function) : remember(CUDA_ERROR_INVALID_VALUE);
}

SOFTGPU_RUNTIME(cudaFuncGetAttributes, void* attributes, const void* key) {
  constexpr std::array kSizes{CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
                              CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES};
  constexpr std::array kNumbers{CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                CU_FUNC_ATTRIBUTE_NUM_REGS,
                                CU_FUNC_ATTRIBUTE_PTX_VERSION,
                                CU_FUNC_ATTRIBUTE_BINARY_VERSION,
                                CU_FUNC_ATTRIBUTE_CACHE_MODE_CA,
                                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT};
  if (attributes == nullptr) return remember(CUDA_ERROR_INVALID_VALUE);
  CUfunction function = nullptr;
  if (const int error = find_kernel(key, function)) return error;
  FunctionAttributes& out = *static_cast<FunctionAttributes*>(attributes);
  for (std::size_t i = 0; i < kSizes.size(); ++i) {
    int size = 0;
    if (const int error = forward(DRIVER(cuFuncGetAttribute), &size, kSizes[i], function)) return error;
    out.sizes[i] = static_cast<std::size_t>(size);
  }
  for (std::size_t i = 0; i < kNumbers.size(); ++i)
    call(DRIVER(cuFuncGetAttribute), &out.numbers[i], kNumbers[i], function);
  return CUDA_SUCCESS;
}

SOFTGPU_RUNTIME(cudaFuncSetAttribute, const void* key, int attribute, int value) {
  CUfunction function = nullptr;
  const int error = find_kernel(key, function);
  return error != 0 ? error : forward(DRIVER(cuFuncSetAttribute), function, attribute, value);
}

SOFTGPU_RUNTIME(cudaFuncSetCacheConfig, const void* key, int preference) {
  CUfunction function = nullptr;
  const int error = find_kernel(key, function);
  return error != 0 ? error : forward(DRIVER(cuFuncSetCacheConfig), function, preference);
}

SOFTGPU_RUNTIME(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, const void* key, int threads,
                std::size_t shared_bytes) {
  CUfunction function = nullptr;
  const int error = find_kernel(key, function);
  return error != 0 ? error
                    : forward(DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor), blocks, function, threads,
                              shared_bytes);
}

SOFTGPU_RUNTIME(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int* blocks, const void* key,
                int threads, std::size_t shared_bytes, unsigned /*flags*/) {
  return runtime_cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, key, threads, shared_bytes);
}

}  // namespace softgpu
