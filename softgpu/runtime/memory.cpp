// Allocating memory, asking about it, and sharing it.
#include <array>

#include "runtime/forward.h"
#include "runtime/pitched.h"

namespace softgpu {
namespace {

int allocate_nothing(void** pointer) {
  if (pointer == nullptr) return remember(CUDA_ERROR_INVALID_VALUE);
  *pointer = nullptr;
  return CUDA_SUCCESS;
}

// Every release's cudaPointerAttributes begins with these members.
struct PointerAttributes {
  enum { kUnregistered, kHost, kDevice, kManaged } type;
  int device;
  void* device_pointer;
  void* host_pointer;
};

}  // namespace

SOFTGPU_RUNTIME(cudaMalloc, void** pointer, std::size_t size) {
  return size == 0 ? allocate_nothing(pointer) : forward(DRIVER(cuMemAlloc_v2), pointer, size);
}
SOFTGPU_RUNTIME(cudaMallocPitch, void** pointer, std::size_t* pitch, std::size_t width, std::size_t rows) {
  return width == 0 || rows == 0 ? allocate_nothing(pointer)
                                 : forward(DRIVER(cuMemAllocPitch_v2), pointer, pitch, width, rows, 4U);
}
SOFTGPU_RUNTIME(cudaMalloc3D, PitchedPointer* pointer, Triple extent) {
  if (pointer == nullptr) return remember(CUDA_ERROR_INVALID_VALUE);
  *pointer = {nullptr, 0, extent.x, extent.y};
  return runtime_cudaMallocPitch(&pointer->start, &pointer->pitch, extent.x, extent.y * extent.z);
}
SOFTGPU_RUNTIME(cudaMallocManaged, void** pointer, std::size_t size, unsigned flags) {
  return size == 0 ? allocate_nothing(pointer) : forward(DRIVER(cuMemAllocManaged), pointer, size, flags);
}
SOFTGPU_RUNTIME(cudaMallocHost, void** pointer, std::size_t size) {
  return forward(DRIVER(cuMemAllocHost_v2), pointer, size);
}
SOFTGPU_RUNTIME(cudaHostAlloc, void** pointer, std::size_t size, unsigned flags) {
  return forward(DRIVER(cuMemHostAlloc), pointer, size, flags);
}
SOFTGPU_RUNTIME(cudaFree, void* pointer) {
  return forward(DRIVER(cuMemFree_v2), pointer);
}
SOFTGPU_RUNTIME(cudaFreeHost, void* pointer) {
  return forward(DRIVER(cuMemFreeHost), pointer);
}
SOFTGPU_RUNTIME(cudaHostRegister, void* pointer, std::size_t size, unsigned flags) {
  return forward(DRIVER(cuMemHostRegister_v2), pointer, size, flags);
}
SOFTGPU_RUNTIME(cudaHostUnregister, void* pointer) {
  return forward(DRIVER(cuMemHostUnregister), pointer);
}
SOFTGPU_RUNTIME(cudaHostGetDevicePointer, void** pointer, void* host, unsigned flags) {
  return forward(DRIVER(cuMemHostGetDevicePointer_v2), pointer, host, flags);
}
SOFTGPU_RUNTIME(cudaHostGetFlags, unsigned* flags, void* host) {
  return forward(DRIVER(cuMemHostGetFlags), flags, host);
}
SOFTGPU_RUNTIME(cudaMemGetInfo, std::size_t* free_bytes, std::size_t* total_bytes) {
  return forward(DRIVER(cuMemGetInfo_v2), free_bytes, total_bytes);
}
SOFTGPU_RUNTIME(cudaMemRangeGetAttribute, void* out, std::size_t out_size, int attribute, const void* pointer,
                std::size_t size) {
  return forward(DRIVER(cuMemRangeGetAttribute), out, out_size, attribute, pointer, size);
}

SOFTGPU_RUNTIME(cudaPointerGetAttributes, PointerAttributes* out, const void* pointer) {
  if (out == nullptr) return remember(CUDA_ERROR_INVALID_VALUE);
  unsigned type = 0;
  unsigned managed = 0;
  std::array asked{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                   CU_POINTER_ATTRIBUTE_HOST_POINTER};
  std::array<void*, asked.size()> answers{&type, &managed, &out->device, &out->device_pointer,
                                          &out->host_pointer};
  const int error =
      query(DRIVER(cuPointerGetAttributes), unsigned{asked.size()}, asked.data(), answers.data(), pointer);
  out->type = PointerAttributes::kUnregistered;
  if (type == CU_MEMORYTYPE_HOST) out->type = PointerAttributes::kHost;
  if (type == CU_MEMORYTYPE_DEVICE)
    out->type = managed != 0 ? PointerAttributes::kManaged : PointerAttributes::kDevice;
  return error;
}

SOFTGPU_RUNTIME(cudaIpcGetMemHandle, CUipcMemHandle* handle, void* pointer) {
  return forward(DRIVER(cuIpcGetMemHandle), handle, pointer);
}
SOFTGPU_RUNTIME(cudaIpcOpenMemHandle, void** pointer, CUipcMemHandle handle, unsigned flags) {
  return forward(DRIVER(cuIpcOpenMemHandle_v2), pointer, handle, flags);
}
SOFTGPU_RUNTIME(cudaIpcCloseMemHandle, void* pointer) {
  return forward(DRIVER(cuIpcCloseMemHandle), pointer);
}

}  // namespace softgpu
