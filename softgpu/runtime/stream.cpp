// Streams and events.
#include "runtime/forward.h"

namespace softgpu {

SOFTGPU_RUNTIME(cudaStreamCreate, CUstream* stream) {
  return forward(DRIVER(cuStreamCreate), stream, 0U);
}
SOFTGPU_RUNTIME(cudaStreamCreateWithFlags, CUstream* stream, unsigned flags) {
  return forward(DRIVER(cuStreamCreate), stream, flags);
}
SOFTGPU_RUNTIME(cudaStreamCreateWithPriority, CUstream* stream, unsigned flags, int priority) {
  return forward(DRIVER(cuStreamCreateWithPriority), stream, flags, priority);
}
SOFTGPU_RUNTIME(cudaStreamDestroy, CUstream stream) {
  return forward(DRIVER(cuStreamDestroy_v2), stream);
}
SOFTGPU_RUNTIME(cudaDeviceGetStreamPriorityRange, int* lowest, int* highest) {
  return forward(DRIVER(cuCtxGetStreamPriorityRange), lowest, highest);
}

SOFTGPU_RUNTIME(cudaStreamGetFlags, CUstream stream, unsigned* flags) {
  return forward(DRIVER(cuStreamGetFlags), stream, flags);
}
SOFTGPU_PER_THREAD(cudaStreamGetFlags, ptsz)

SOFTGPU_RUNTIME(cudaStreamGetPriority, CUstream stream, int* priority) {
  return forward(DRIVER(cuStreamGetPriority), stream, priority);
}
SOFTGPU_PER_THREAD(cudaStreamGetPriority, ptsz)

SOFTGPU_RUNTIME(cudaStreamIsCapturing, CUstream stream, int* status) {
  return forward(DRIVER(cuStreamIsCapturing), stream, status);
}
SOFTGPU_PER_THREAD(cudaStreamIsCapturing, ptsz)

SOFTGPU_RUNTIME(cudaStreamQuery, CUstream stream) {
  return forward(DRIVER(cuStreamQuery), stream);
}
SOFTGPU_PER_THREAD(cudaStreamQuery, ptsz)

SOFTGPU_RUNTIME(cudaStreamSynchronize, CUstream stream) {
  return forward(DRIVER(cuStreamSynchronize), stream);
}
SOFTGPU_PER_THREAD(cudaStreamSynchronize, ptsz)

SOFTGPU_RUNTIME(cudaStreamWaitEvent, CUstream stream, CUevent event, unsigned flags) {
  return forward(DRIVER(cuStreamWaitEvent), stream, event, flags);
}
SOFTGPU_PER_THREAD(cudaStreamWaitEvent, ptsz)

SOFTGPU_RUNTIME(cudaStreamAttachMemAsync, CUstream stream, void* pointer, std::size_t size, unsigned flags) {
  return forward(DRIVER(cuStreamAttachMemAsync), stream, pointer, size, flags);
}
SOFTGPU_PER_THREAD(cudaStreamAttachMemAsync, ptsz)

SOFTGPU_RUNTIME(cudaStreamAddCallback, CUstream stream, CUstreamCallback callback, void* argument,
                unsigned flags) {
  return forward(DRIVER(cuStreamAddCallback), stream, callback, argument, flags);
}
SOFTGPU_PER_THREAD(cudaStreamAddCallback, ptsz)

SOFTGPU_RUNTIME(cudaLaunchHostFunc, CUstream stream, CUhostFn function, void* argument) {
  return forward(DRIVER(cuLaunchHostFunc), stream, function, argument);
}
SOFTGPU_PER_THREAD(cudaLaunchHostFunc, ptsz)

SOFTGPU_RUNTIME(cudaEventRecord, CUevent event, CUstream stream) {
  return forward(DRIVER(cuEventRecord), event, stream);
}
SOFTGPU_PER_THREAD(cudaEventRecord, ptsz)

SOFTGPU_RUNTIME(cudaEventRecordWithFlags, CUevent event, CUstream stream, unsigned flags) {
  return forward(DRIVER(cuEventRecordWithFlags), event, stream, flags);
}
SOFTGPU_PER_THREAD(cudaEventRecordWithFlags, ptsz)

SOFTGPU_RUNTIME(cudaEventCreate, CUevent* event) {
  return forward(DRIVER(cuEventCreate), event, 0U);
}
SOFTGPU_RUNTIME(cudaEventCreateWithFlags, CUevent* event, unsigned flags) {
  return forward(DRIVER(cuEventCreate), event, flags);
}
SOFTGPU_RUNTIME(cudaEventDestroy, CUevent event) {
  return forward(DRIVER(cuEventDestroy_v2), event);
}
SOFTGPU_RUNTIME(cudaEventQuery, CUevent event) {
  return query(DRIVER(cuEventQuery), event);
}
SOFTGPU_RUNTIME(cudaEventSynchronize, CUevent event) {
  return query(DRIVER(cuEventSynchronize), event);
}
SOFTGPU_RUNTIME(cudaEventElapsedTime, float* milliseconds, CUevent start, CUevent end) {
  return query(DRIVER(cuEventElapsedTime), milliseconds, start, end);
}
SOFTGPU_RUNTIME(cudaIpcGetEventHandle, CUipcEventHandle* handle, CUevent event) {
  return forward(DRIVER(cuIpcGetEventHandle), handle, event);
}
SOFTGPU_RUNTIME(cudaIpcOpenEventHandle, CUevent* event, CUipcEventHandle handle) {
  return forward(DRIVER(cuIpcOpenEventHandle), event, handle);
}

}  // namespace softgpu
