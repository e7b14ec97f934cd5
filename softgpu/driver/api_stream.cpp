// Streams and events. Work finishes in the call that submits it, so there is never anything to wait for.
#include <cstring>
#include <string_view>

#include "driver/state.h"

namespace softgpu {
namespace {

constexpr std::string_view kEventHandleMark = "softgpu event";

template <typename Object>
CUresult create(std::set<Object*>& live, Object** handle, unsigned flags) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (handle == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *handle = *live.insert(new Object{flags}).first;
  return CUDA_SUCCESS;
}

template <typename Object>
CUresult destroy(std::set<Object*>& live, Object* handle) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  if (live.erase(handle) == 0) return CUDA_ERROR_INVALID_HANDLE;
  delete handle;
  return CUDA_SUCCESS;
}

CUresult needs_event(CUevent event) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  return call->events.count(event) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

}  // namespace

SOFTGPU_DRIVER(cuStreamCreate, CUstream* stream, unsigned flags) {
  if (flags > CU_STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;
  return create(driver().streams, stream, flags);
}

SOFTGPU_DRIVER(cuStreamDestroy_v2, CUstream stream) {
  return destroy(driver().streams, stream);
}

SOFTGPU_DRIVER(cuStreamQuery, CUstream stream) {
  return Call().needs_stream(stream);
}

SOFTGPU_DRIVER(cuStreamSynchronize, CUstream stream) {
  return Call().needs_stream(stream);
}

SOFTGPU_DRIVER(cuStreamWaitEvent, CUstream stream, CUevent event, unsigned /*flags*/) {
  SOFTGPU_TRY(Call().needs_stream(stream));
  return needs_event(event);
}

SOFTGPU_DRIVER(cuStreamAddCallback, CUstream stream, CUstreamCallback callback, void* argument,
               unsigned flags) {
  SOFTGPU_TRY(Call().needs_stream(stream));
  if (callback == nullptr || flags != 0) return CUDA_ERROR_INVALID_VALUE;
  callback(stream, CUDA_SUCCESS, argument);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuLaunchHostFunc, CUstream stream, CUhostFn function, void* argument) {
  SOFTGPU_TRY(Call().needs_stream(stream));
  if (function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  function(argument);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuEventCreate, CUevent* event, unsigned flags) {
  if ((flags & CU_EVENT_INTERPROCESS) != 0 && (flags & CU_EVENT_DISABLE_TIMING) == 0)
    return CUDA_ERROR_INVALID_VALUE;
  return create(driver().events, event, flags);
}

SOFTGPU_DRIVER(cuEventDestroy_v2, CUevent event) {
  return destroy(driver().events, event);
}

SOFTGPU_DRIVER(cuEventRecord, CUevent event, CUstream stream) {
  SOFTGPU_TRY(Call().needs_stream(stream));
  return needs_event(event);
}

SOFTGPU_DRIVER(cuEventQuery, CUevent event) {
  return needs_event(event);
}

SOFTGPU_DRIVER(cuEventSynchronize, CUevent event) {
  return needs_event(event);
}

SOFTGPU_DRIVER(cuIpcGetEventHandle, CUipcEventHandle* handle, CUevent event) {
  SOFTGPU_TRY(needs_event(event));
  if (handle == nullptr || (event->flags & CU_EVENT_INTERPROCESS) == 0) return CUDA_ERROR_INVALID_VALUE;
  *handle = {};
  kEventHandleMark.copy(handle->reserved, kEventHandleMark.size());
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuIpcOpenEventHandle, CUevent* event, CUipcEventHandle handle) {
  if (std::string_view(handle.reserved, kEventHandleMark.size()) != kEventHandleMark)
    return CUDA_ERROR_INVALID_VALUE;
  return driver_cuEventCreate(event, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING);
}

}  // namespace softgpu
