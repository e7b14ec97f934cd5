// Copying and setting memory. With unified addressing the pointers give the direction.
#include "runtime/forward.h"

namespace softgpu {
namespace {

constexpr int kInvalidDirection = 21;

bool is_direction(int direction) {
  return direction >= 0 && direction <= 4;
}

CUDA_MEMCPY2D rows_of(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                      std::size_t width, std::size_t rows) {
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.dstDevice = reinterpret_cast<CUdeviceptr>(to);
  copy.dstPitch = to_pitch;
  copy.srcDevice = reinterpret_cast<CUdeviceptr>(from);
  copy.srcPitch = from_pitch;
  copy.WidthInBytes = width;
  copy.Height = rows;
  return copy;
}

int find_symbol(const void* symbol, bool to_read, std::size_t offset, std::size_t size, void*& address) {
  if (const int error = softgpuBindRuntimeContext()) return remember(error);
  CUdeviceptr start = 0;
  std::size_t whole = 0;
  if (const int error = softgpuFindVariable(symbol, to_read, &start, &whole)) return remember(error);
  address = reinterpret_cast<void*>(start + offset);
  return remember(offset > whole || size > whole - offset ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS);
}

}  // namespace

SOFTGPU_RUNTIME(cudaMemcpy, void* to, const void* from, std::size_t size, int direction) {
  return is_direction(direction) ? forward(DRIVER(cuMemcpy), to, from, size) : remember(kInvalidDirection);
}
SOFTGPU_PER_THREAD(cudaMemcpy, ptds)

SOFTGPU_RUNTIME(cudaMemcpyAsync, void* to, const void* from, std::size_t size, int direction,
                CUstream stream) {
  return is_direction(direction) ? forward(DRIVER(cuMemcpyAsync), to, from, size, stream)
                                 : remember(kInvalidDirection);
}
SOFTGPU_PER_THREAD(cudaMemcpyAsync, ptsz)

SOFTGPU_RUNTIME(cudaMemcpyPeer, void* to, int /*to*/, const void* from, int /*from*/, std::size_t size) {
  return forward(DRIVER(cuMemcpy), to, from, size);
}

SOFTGPU_RUNTIME(cudaMemcpyPeerAsync, void* to, int /*to*/, const void* from, int /*from*/, std::size_t size,
                CUstream stream) {
  return forward(DRIVER(cuMemcpyAsync), to, from, size, stream);
}

SOFTGPU_RUNTIME(cudaMemcpy2D, void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                std::size_t width, std::size_t rows, int direction) {
  const CUDA_MEMCPY2D copy = rows_of(to, to_pitch, from, from_pitch, width, rows);
  return is_direction(direction) ? forward(DRIVER(cuMemcpy2D_v2), &copy) : remember(kInvalidDirection);
}
SOFTGPU_PER_THREAD(cudaMemcpy2D, ptds)

SOFTGPU_RUNTIME(cudaMemcpy2DAsync, void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                std::size_t width, std::size_t rows, int direction, CUstream stream) {
  const CUDA_MEMCPY2D copy = rows_of(to, to_pitch, from, from_pitch, width, rows);
  return is_direction(direction) ? forward(DRIVER(cuMemcpy2DAsync_v2), &copy, stream)
                                 : remember(kInvalidDirection);
}
SOFTGPU_PER_THREAD(cudaMemcpy2DAsync, ptsz)

SOFTGPU_RUNTIME(cudaMemset, void* to, int value, std::size_t size) {
  return forward(DRIVER(cuMemsetD8_v2), to, static_cast<unsigned char>(value), size);
}
SOFTGPU_PER_THREAD(cudaMemset, ptds)

SOFTGPU_RUNTIME(cudaMemsetAsync, void* to, int value, std::size_t size, CUstream stream) {
  return forward(DRIVER(cuMemsetD8Async), to, static_cast<unsigned char>(value), size, stream);
}
SOFTGPU_PER_THREAD(cudaMemsetAsync, ptsz)

SOFTGPU_RUNTIME(cudaGetSymbolAddress, void** address, const void* symbol) {
  return address != nullptr ? find_symbol(symbol, /*to_read=*/false, 0, 0, *address)
                            : remember(CUDA_ERROR_INVALID_VALUE);
}

SOFTGPU_RUNTIME(cudaMemcpyToSymbol, const void* symbol, const void* from, std::size_t size,
                std::size_t offset, int direction) {
  void* to = nullptr;
  const int error = find_symbol(symbol, /*to_read=*/false, offset, size, to);
  return error != 0 ? error : runtime_cudaMemcpy(to, from, size, direction);
}
SOFTGPU_PER_THREAD(cudaMemcpyToSymbol, ptds)

SOFTGPU_RUNTIME(cudaMemcpyToSymbolAsync, const void* symbol, const void* from, std::size_t size,
                std::size_t offset, int direction, CUstream stream) {
  void* to = nullptr;
  const int error = find_symbol(symbol, /*to_read=*/false, offset, size, to);
  return error != 0 ? error : runtime_cudaMemcpyAsync(to, from, size, direction, stream);
}
SOFTGPU_PER_THREAD(cudaMemcpyToSymbolAsync, ptsz)

SOFTGPU_RUNTIME(cudaMemcpyFromSymbol, void* to, const void* symbol, std::size_t size, std::size_t offset,
                int direction) {
  void* from = nullptr;
  const int error = find_symbol(symbol, /*to_read=*/true, offset, size, from);
  return error != 0 ? error : runtime_cudaMemcpy(to, from, size, direction);
}
SOFTGPU_PER_THREAD(cudaMemcpyFromSymbol, ptds)

SOFTGPU_RUNTIME(cudaMemcpyFromSymbolAsync, void* to, const void* symbol, std::size_t size, std::size_t offset,
                int direction, CUstream stream) {
  void* from = nullptr;
  const int error = find_symbol(symbol, /*to_read=*/true, offset, size, from);
  return error != 0 ? error : runtime_cudaMemcpyAsync(to, from, size, direction, stream);
}
SOFTGPU_PER_THREAD(cudaMemcpyFromSymbolAsync, ptsz)

}  // namespace softgpu
