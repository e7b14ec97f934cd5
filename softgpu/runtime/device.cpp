// Errors, and devices.
#include "errors.h"
#include "runtime/forward.h"

namespace softgpu {
namespace {

const char* describe(int error, const char* ErrorText::*field) {
  const char* text = error_text(error, field);
  return text != nullptr ? text : "unrecognized error code";
}

// The device may be another than the current one, which must then be usable.
int primary_context_of(int device, CUcontext& context) {
  CUcontext current = nullptr;
  if (const int error = forward(DRIVER(cuCtxGetCurrent), &current)) return error;
  if (const int error = softgpuSetRuntimeDevice(device)) return remember(error);
  call(DRIVER(cuCtxGetCurrent), &context);
  return call(DRIVER(cuCtxSetCurrent), current);
}

}  // namespace

SOFTGPU_RUNTIME(cudaGetLastError, void) {
  return std::exchange(*softgpuLastRuntimeError(), 0);
}
SOFTGPU_RUNTIME(cudaPeekAtLastError, void) {
  return *softgpuLastRuntimeError();
}
SOFTGPU_EXPORT_AS(const char*, runtime_error_string, "cudaGetErrorString", int error) {
  return describe(error, &ErrorText::meaning);
}
SOFTGPU_EXPORT_AS(const char*, runtime_error_name, "cudaGetErrorName", int error) {
  return describe(error, &ErrorText::runtime_name);
}

SOFTGPU_RUNTIME(cudaDriverGetVersion, int* version) {
  return remember(call(DRIVER(cuDriverGetVersion), version));
}
SOFTGPU_RUNTIME(cudaGetDriverEntryPointByVersion, const char* name, void** function, int version,
                std::uint64_t flags, int* status) {
  return query(DRIVER(cuGetProcAddress_v2), name, function, version, flags, status);
}

SOFTGPU_RUNTIME(cudaGetDeviceCount, int* count) {
  if (count != nullptr) *count = 0;
  return query(DRIVER(cuDeviceGetCount), count);
}
SOFTGPU_RUNTIME(cudaGetDevice, int* device) {
  CUcontext current = nullptr;
  if (const int error = query(DRIVER(cuCtxGetCurrent), &current)) return error;
  return current != nullptr ? forward(DRIVER(cuCtxGetDevice), device) : query(DRIVER(cuDeviceGet), device, 0);
}
SOFTGPU_RUNTIME(cudaSetDevice, int device) {
  return remember(softgpuSetRuntimeDevice(device));
}
SOFTGPU_RUNTIME(cudaDeviceReset, void) {
  return remember(softgpuResetRuntimeDevice());
}
SOFTGPU_RUNTIME(cudaDeviceSynchronize, void) {
  return forward(DRIVER(cuCtxSynchronize));
}
SOFTGPU_RUNTIME(cudaProfilerStart, void) {
  return forward(DRIVER(cuProfilerStart));
}
SOFTGPU_RUNTIME(cudaProfilerStop, void) {
  return forward(DRIVER(cuProfilerStop));
}
SOFTGPU_RUNTIME(cudaSetDeviceFlags, unsigned flags) {
  return forward(DRIVER(cuCtxSetFlags), flags);
}
SOFTGPU_RUNTIME(cudaGetDeviceFlags, unsigned* flags) {
  return forward(DRIVER(cuCtxGetFlags), flags);
}
SOFTGPU_RUNTIME(cudaDeviceSetLimit, int limit, std::size_t value) {
  return forward(DRIVER(cuCtxSetLimit), limit, value);
}
SOFTGPU_RUNTIME(cudaDeviceGetLimit, std::size_t* value, int limit) {
  return forward(DRIVER(cuCtxGetLimit), value, limit);
}
// The setting is only a preference, so softgpu ignores it.
SOFTGPU_RUNTIME(cudaDeviceSetCacheConfig, int /*preference*/) {
  return remember(softgpuBindRuntimeContext());
}

SOFTGPU_RUNTIME(cudaDeviceGetAttribute, int* value, int attribute, int device) {
  return query(DRIVER(cuDeviceGetAttribute), value, attribute, device);
}
SOFTGPU_RUNTIME(cudaDeviceGetPCIBusId, char* id, int capacity, int device) {
  return query(DRIVER(cuDeviceGetPCIBusId), id, capacity, device);
}
SOFTGPU_RUNTIME(cudaDeviceGetByPCIBusId, int* device, const char* id) {
  return query(DRIVER(cuDeviceGetByPCIBusId), device, id);
}

SOFTGPU_RUNTIME(cudaDeviceCanAccessPeer, int* can_access, int device, int peer) {
  return query(DRIVER(cuDeviceCanAccessPeer), can_access, device, peer);
}
SOFTGPU_RUNTIME(cudaDeviceGetP2PAttribute, int* value, int attribute, int device, int peer) {
  return query(DRIVER(cuDeviceGetP2PAttribute), value, attribute, device, peer);
}
SOFTGPU_RUNTIME(cudaDeviceEnablePeerAccess, int peer, unsigned flags) {
  CUcontext context = nullptr;
  if (const int error = primary_context_of(peer, context)) return error;
  const int error = call(DRIVER(cuCtxEnablePeerAccess), context, flags);
  const bool bad_peer = error == CUDA_ERROR_INVALID_CONTEXT || error == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
  return remember(bad_peer ? CUDA_ERROR_INVALID_DEVICE : error);
}
SOFTGPU_RUNTIME(cudaDeviceDisablePeerAccess, int peer) {
  CUcontext context = nullptr;
  if (const int error = primary_context_of(peer, context)) return error;
  return forward(DRIVER(cuCtxDisablePeerAccess), context);
}

}  // namespace softgpu
