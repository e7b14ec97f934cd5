// The CUDA runtime, as a thin layer over the driver. The calls here have one signature in CUDA 11, 12 and 13,
// and every error that softgpu gives has the same number in both APIs.
#include <cuda.h>

#include <array>
#include <utility>

#include "export.h"
#include "softgpu/control.h"

#define SOFTGPU_RUNTIME(name, ...) SOFTGPU_EXPORT_AS(int, runtime_##name, #name, __VA_ARGS__)

namespace {

constexpr int kErrorInvalidMemcpyDirection = 21;
constexpr int kMemcpyDefault = 4;

int remember(int error) {
  if (error != CUDA_SUCCESS) *softgpuLastRuntimeError() = error;
  return error;
}

// Calls the driver with a context current, as the runtime does.
template <typename... Parameters, typename... Arguments>
int forward(CUresult (*function)(Parameters...), Arguments... arguments) {
  const int bound = softgpuBindRuntimeContext();
  return remember(bound != CUDA_SUCCESS ? bound : function(arguments...));
}

// Calls the driver without creating a context.
template <typename... Parameters, typename... Arguments>
int query(CUresult (*function)(Parameters...), Arguments... arguments) {
  cuInit(0);
  return remember(function(arguments...));
}

CUdeviceptr address(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}
CUdeviceptr* address_out(void** pointer) {
  return reinterpret_cast<CUdeviceptr*>(pointer);
}

int allocate_nothing(void** pointer) {
  if (pointer == nullptr) return remember(CUDA_ERROR_INVALID_VALUE);
  *pointer = nullptr;
  return CUDA_SUCCESS;
}

// The part of cudaPointerAttributes that every release has.
struct PointerAttributes {
  enum { kUnregistered, kHost, kDevice, kManaged } type;
  int device;
  void* device_pointer;
  void* host_pointer;
};

const char* error_text(CUresult (*describe)(CUresult, const char**), int error) {
  const char* text = nullptr;
  return describe(static_cast<CUresult>(error), &text) == CUDA_SUCCESS ? text : "unrecognized error code";
}

}  // namespace

SOFTGPU_RUNTIME(cudaGetLastError, void) {
  return std::exchange(*softgpuLastRuntimeError(), 0);
}
SOFTGPU_RUNTIME(cudaPeekAtLastError, void) {
  return *softgpuLastRuntimeError();
}
SOFTGPU_EXPORT_AS(const char*, runtime_error_string, "cudaGetErrorString", int error) {
  return error_text(cuGetErrorString, error);
}
SOFTGPU_EXPORT_AS(const char*, runtime_error_name, "cudaGetErrorName", int error) {
  return error_text(cuGetErrorName, error);
}

SOFTGPU_RUNTIME(cudaDriverGetVersion, int* version) {
  return remember(cuDriverGetVersion(version));
}
SOFTGPU_RUNTIME(cudaGetDeviceCount, int* count) {
  return query(cuDeviceGetCount, count);
}
SOFTGPU_RUNTIME(cudaGetDevice, int* device) {
  return query(cuDeviceGet, device, 0);
}
SOFTGPU_RUNTIME(cudaSetDevice, int ordinal) {
  CUdevice device = 0;
  return forward(cuDeviceGet, &device, ordinal);
}
SOFTGPU_RUNTIME(cudaDeviceGetAttribute, int* value, CUdevice_attribute attribute, int device) {
  return query(cuDeviceGetAttribute, value, attribute, device);
}
SOFTGPU_RUNTIME(cudaDeviceGetPCIBusId, char* id, int capacity, int device) {
  return query(cuDeviceGetPCIBusId, id, capacity, device);
}
SOFTGPU_RUNTIME(cudaDeviceCanAccessPeer, int* can_access, int device, int peer) {
  return query(cuDeviceCanAccessPeer, can_access, device, peer);
}
SOFTGPU_RUNTIME(cudaDeviceSynchronize, void) {
  return forward(cuCtxSynchronize);
}

SOFTGPU_RUNTIME(cudaMalloc, void** pointer, std::size_t size) {
  return size == 0 ? allocate_nothing(pointer) : forward(cuMemAlloc, address_out(pointer), size);
}
SOFTGPU_RUNTIME(cudaMallocManaged, void** pointer, std::size_t size, unsigned flags) {
  return size == 0 ? allocate_nothing(pointer)
                   : forward(cuMemAllocManaged, address_out(pointer), size, flags);
}
SOFTGPU_RUNTIME(cudaMallocAsync, void** pointer, std::size_t size, CUstream stream) {
  return forward(cuMemAllocAsync, address_out(pointer), size, stream);
}
SOFTGPU_RUNTIME(cudaMallocHost, void** pointer, std::size_t size) {
  return forward(cuMemAllocHost, pointer, size);
}
SOFTGPU_RUNTIME(cudaHostAlloc, void** pointer, std::size_t size, unsigned flags) {
  return forward(cuMemHostAlloc, pointer, size, flags);
}
SOFTGPU_RUNTIME(cudaFree, void* pointer) {
  return forward(cuMemFree, address(pointer));
}
SOFTGPU_RUNTIME(cudaFreeAsync, void* pointer, CUstream stream) {
  return forward(cuMemFreeAsync, address(pointer), stream);
}
SOFTGPU_RUNTIME(cudaFreeHost, void* pointer) {
  return forward(cuMemFreeHost, pointer);
}
SOFTGPU_RUNTIME(cudaHostRegister, void* pointer, std::size_t size, unsigned flags) {
  return forward(cuMemHostRegister, pointer, size, flags);
}
SOFTGPU_RUNTIME(cudaHostUnregister, void* pointer) {
  return forward(cuMemHostUnregister, pointer);
}
SOFTGPU_RUNTIME(cudaHostGetDevicePointer, void** pointer, void* host, unsigned flags) {
  return forward(cuMemHostGetDevicePointer, address_out(pointer), host, flags);
}
SOFTGPU_RUNTIME(cudaMemGetInfo, std::size_t* free_bytes, std::size_t* total_bytes) {
  return forward(cuMemGetInfo, free_bytes, total_bytes);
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
      query(cuPointerGetAttributes, asked.size(), asked.data(), answers.data(), address(pointer));
  out->type = PointerAttributes::kUnregistered;
  if (type == CU_MEMORYTYPE_HOST) out->type = PointerAttributes::kHost;
  if (type == CU_MEMORYTYPE_DEVICE)
    out->type = managed != 0 ? PointerAttributes::kManaged : PointerAttributes::kDevice;
  return error;
}

SOFTGPU_RUNTIME(cudaMemcpyAsync, void* to, const void* from, std::size_t size, int direction,
                CUstream stream) {
  if (direction < 0 || direction > kMemcpyDefault) return remember(kErrorInvalidMemcpyDirection);
  return forward(cuMemcpyAsync, address(to), address(from), size, stream);
}
SOFTGPU_RUNTIME(cudaMemcpy, void* to, const void* from, std::size_t size, int direction) {
  return runtime_cudaMemcpyAsync(to, from, size, direction, nullptr);
}
SOFTGPU_RUNTIME(cudaMemsetAsync, void* to, int value, std::size_t size, CUstream stream) {
  return forward(cuMemsetD8Async, address(to), static_cast<unsigned char>(value), size, stream);
}
SOFTGPU_RUNTIME(cudaMemset, void* to, int value, std::size_t size) {
  return runtime_cudaMemsetAsync(to, value, size, nullptr);
}

SOFTGPU_RUNTIME(cudaStreamCreate, CUstream* stream) {
  return forward(cuStreamCreate, stream, 0U);
}
SOFTGPU_RUNTIME(cudaStreamCreateWithFlags, CUstream* stream, unsigned flags) {
  return forward(cuStreamCreate, stream, flags);
}
SOFTGPU_RUNTIME(cudaStreamDestroy, CUstream stream) {
  return forward(cuStreamDestroy, stream);
}
SOFTGPU_RUNTIME(cudaStreamQuery, CUstream stream) {
  return forward(cuStreamQuery, stream);
}
SOFTGPU_RUNTIME(cudaStreamSynchronize, CUstream stream) {
  return forward(cuStreamSynchronize, stream);
}
SOFTGPU_RUNTIME(cudaStreamWaitEvent, CUstream stream, CUevent event, unsigned flags) {
  return forward(cuStreamWaitEvent, stream, event, flags);
}
SOFTGPU_RUNTIME(cudaStreamAddCallback, CUstream stream, CUstreamCallback callback, void* argument,
                unsigned flags) {
  return forward(cuStreamAddCallback, stream, callback, argument, flags);
}
SOFTGPU_RUNTIME(cudaLaunchHostFunc, CUstream stream, CUhostFn function, void* argument) {
  return forward(cuLaunchHostFunc, stream, function, argument);
}
SOFTGPU_RUNTIME(cudaEventCreate, CUevent* event) {
  return forward(cuEventCreate, event, 0U);
}
SOFTGPU_RUNTIME(cudaEventCreateWithFlags, CUevent* event, unsigned flags) {
  return forward(cuEventCreate, event, flags);
}
SOFTGPU_RUNTIME(cudaEventDestroy, CUevent event) {
  return forward(cuEventDestroy, event);
}
SOFTGPU_RUNTIME(cudaEventRecord, CUevent event, CUstream stream) {
  return forward(cuEventRecord, event, stream);
}
SOFTGPU_RUNTIME(cudaEventQuery, CUevent event) {
  return forward(cuEventQuery, event);
}
SOFTGPU_RUNTIME(cudaEventSynchronize, CUevent event) {
  return forward(cuEventSynchronize, event);
}

SOFTGPU_RUNTIME(cudaIpcGetMemHandle, CUipcMemHandle* handle, void* pointer) {
  return forward(cuIpcGetMemHandle, handle, address(pointer));
}
SOFTGPU_RUNTIME(cudaIpcOpenMemHandle, void** pointer, CUipcMemHandle handle, unsigned flags) {
  return forward(cuIpcOpenMemHandle, address_out(pointer), handle, flags);
}
SOFTGPU_RUNTIME(cudaIpcCloseMemHandle, void* pointer) {
  return forward(cuIpcCloseMemHandle, address(pointer));
}
SOFTGPU_RUNTIME(cudaIpcGetEventHandle, CUipcEventHandle* handle, CUevent event) {
  return forward(cuIpcGetEventHandle, handle, event);
}
SOFTGPU_RUNTIME(cudaIpcOpenEventHandle, CUevent* event, CUipcEventHandle handle) {
  return forward(cuIpcOpenEventHandle, event, handle);
}
