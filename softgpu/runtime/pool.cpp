// Memory pools.
#include "runtime/forward.h"

namespace softgpu {

SOFTGPU_RUNTIME(cudaMallocAsync, void** pointer, std::size_t size, CUstream stream) {
  return forward(DRIVER(cuMemAllocAsync), pointer, size, stream);
}
SOFTGPU_PER_THREAD(cudaMallocAsync, ptsz)

SOFTGPU_RUNTIME(cudaMallocFromPoolAsync, void** pointer, std::size_t size, CUmemoryPool pool,
                CUstream stream) {
  return forward(DRIVER(cuMemAllocFromPoolAsync), pointer, size, pool, stream);
}
SOFTGPU_PER_THREAD(cudaMallocFromPoolAsync, ptsz)

SOFTGPU_RUNTIME(cudaFreeAsync, void* pointer, CUstream stream) {
  return forward(DRIVER(cuMemFreeAsync), pointer, stream);
}
SOFTGPU_PER_THREAD(cudaFreeAsync, ptsz)

SOFTGPU_RUNTIME(cudaDeviceGetDefaultMemPool, CUmemoryPool* pool, int device) {
  return query(DRIVER(cuDeviceGetDefaultMemPool), pool, device);
}
SOFTGPU_RUNTIME(cudaDeviceGetMemPool, CUmemoryPool* pool, int device) {
  return query(DRIVER(cuDeviceGetMemPool), pool, device);
}
SOFTGPU_RUNTIME(cudaDeviceSetMemPool, int device, CUmemoryPool pool) {
  return query(DRIVER(cuDeviceSetMemPool), device, pool);
}
SOFTGPU_RUNTIME(cudaMemPoolCreate, CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return query(DRIVER(cuMemPoolCreate), pool, properties);
}
SOFTGPU_RUNTIME(cudaMemPoolDestroy, CUmemoryPool pool) {
  return query(DRIVER(cuMemPoolDestroy), pool);
}
SOFTGPU_RUNTIME(cudaMemPoolTrimTo, CUmemoryPool pool, std::size_t kept) {
  return query(DRIVER(cuMemPoolTrimTo), pool, kept);
}
SOFTGPU_RUNTIME(cudaMemPoolSetAttribute, CUmemoryPool pool, int attribute, void* value) {
  return query(DRIVER(cuMemPoolSetAttribute), pool, attribute, value);
}
SOFTGPU_RUNTIME(cudaMemPoolGetAttribute, CUmemoryPool pool, int attribute, void* value) {
  return query(DRIVER(cuMemPoolGetAttribute), pool, attribute, value);
}
SOFTGPU_RUNTIME(cudaMemPoolSetAccess, CUmemoryPool pool, const CUmemAccessDesc* rights, std::size_t count) {
  return query(DRIVER(cuMemPoolSetAccess), pool, rights, count);
}
SOFTGPU_RUNTIME(cudaMemPoolGetAccess, CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  return query(DRIVER(cuMemPoolGetAccess), flags, pool, location);
}
SOFTGPU_RUNTIME(cudaMemPoolExportToShareableHandle, void* descriptor, CUmemoryPool pool, int type,
                unsigned flags) {
  return query(DRIVER(cuMemPoolExportToShareableHandle), descriptor, pool, type, std::uint64_t{flags});
}
SOFTGPU_RUNTIME(cudaMemPoolImportFromShareableHandle, CUmemoryPool* pool, void* descriptor, int type,
                unsigned flags) {
  return query(DRIVER(cuMemPoolImportFromShareableHandle), pool, descriptor, type, std::uint64_t{flags});
}
SOFTGPU_RUNTIME(cudaMemPoolExportPointer, CUmemPoolPtrExportData* data, void* pointer) {
  return query(DRIVER(cuMemPoolExportPointer), data, pointer);
}
SOFTGPU_RUNTIME(cudaMemPoolImportPointer, void** pointer, CUmemoryPool pool, CUmemPoolPtrExportData* data) {
  return query(DRIVER(cuMemPoolImportPointer), pointer, pool, data);
}

}  // namespace softgpu
