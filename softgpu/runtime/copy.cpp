// Copying and setting memory. With unified addressing the pointers give the direction.
#include "runtime/forward.h"
#include "runtime/pitched.h"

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

// This is cudaMemcpy3DParms.
struct Copy3D {
  struct Side {
    void* array;
    Triple position;
    PitchedPointer memory;
  };

  Side from;
  Side to;
  Triple extent;
  int direction;
};

template <typename... Stream>
int copy_3d(void* entry, const Copy3D* wanted, Stream... stream) {
  if (wanted == nullptr) return remember(CUDA_ERROR_INVALID_VALUE);
  const auto& [from, to, extent, direction] = *wanted;
  if (!is_direction(direction)) return remember(kInvalidDirection);
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = from.array != nullptr ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = reinterpret_cast<CUdeviceptr>(from.memory.start);
  copy.srcPitch = from.memory.pitch;
  copy.srcHeight = from.memory.rows;
  copy.srcXInBytes = from.position.x;
  copy.srcY = from.position.y;
  copy.srcZ = from.position.z;
  copy.dstMemoryType = to.array != nullptr ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED;
  copy.dstDevice = reinterpret_cast<CUdeviceptr>(to.memory.start);
  copy.dstPitch = to.memory.pitch;
  copy.dstHeight = to.memory.rows;
  copy.dstXInBytes = to.position.x;
  copy.dstY = to.position.y;
  copy.dstZ = to.position.z;
  copy.WidthInBytes = extent.x;
  copy.Height = extent.y;
  copy.Depth = extent.z;
  return forward(entry, &copy, stream...);
}

template <typename... Stream>
int set_3d(void* entry, PitchedPointer memory, int value, Triple extent, Stream... stream) {
  for (std::size_t plane = 0; plane < extent.z; ++plane) {
    void* start = static_cast<char*>(memory.start) + plane * memory.rows * memory.pitch;
    if (const int error = forward(entry, start, memory.pitch, static_cast<unsigned char>(value), extent.x,
                                  extent.y, stream...))
      return error;
  }
  return CUDA_SUCCESS;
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

SOFTGPU_RUNTIME(cudaMemcpy3D, const void* description) {
  return copy_3d(DRIVER(cuMemcpy3D_v2), static_cast<const Copy3D*>(description));
}
SOFTGPU_PER_THREAD(cudaMemcpy3D, ptds)

SOFTGPU_RUNTIME(cudaMemcpy3DAsync, const void* description, CUstream stream) {
  return copy_3d(DRIVER(cuMemcpy3DAsync_v2), static_cast<const Copy3D*>(description), stream);
}
SOFTGPU_PER_THREAD(cudaMemcpy3DAsync, ptsz)

SOFTGPU_RUNTIME(cudaMemset3D, PitchedPointer memory, int value, Triple extent) {
  return set_3d(DRIVER(cuMemsetD2D8_v2), memory, value, extent);
}
SOFTGPU_PER_THREAD(cudaMemset3D, ptds)

SOFTGPU_RUNTIME(cudaMemset3DAsync, PitchedPointer memory, int value, Triple extent, CUstream stream) {
  return set_3d(DRIVER(cuMemsetD2D8Async), memory, value, extent, stream);
}
SOFTGPU_PER_THREAD(cudaMemset3DAsync, ptsz)

SOFTGPU_RUNTIME(cudaMemset2D, void* to, std::size_t pitch, int value, std::size_t width, std::size_t rows) {
  return runtime_cudaMemset3D({to, pitch, width, rows}, value, {width, rows, 1});
}
SOFTGPU_PER_THREAD(cudaMemset2D, ptds)

SOFTGPU_RUNTIME(cudaMemset2DAsync, void* to, std::size_t pitch, int value, std::size_t width,
                std::size_t rows, CUstream stream) {
  return runtime_cudaMemset3DAsync({to, pitch, width, rows}, value, {width, rows, 1}, stream);
}
SOFTGPU_PER_THREAD(cudaMemset2DAsync, ptsz)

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

SOFTGPU_RUNTIME(cudaGetSymbolSize, std::size_t* size, const void* symbol) {
  if (const int error = softgpuBindRuntimeContext()) return remember(error);
  CUdeviceptr start = 0;
  return remember(size != nullptr ? softgpuFindVariable(symbol, /*to_read=*/false, &start, size)
                                  : CUDA_ERROR_INVALID_VALUE);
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
