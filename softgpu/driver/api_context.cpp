// The primary context, and which context a thread has current.
#include "driver/state.h"

namespace softgpu {
namespace {

CUresult needs_known(const Call& call, CUcontext context) {
  SOFTGPU_TRY(call.needs_init());
  return context == &call->primary_context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

}  // namespace

SOFTGPU_DRIVER(cuDevicePrimaryCtxRetain, CUcontext* context, CUdevice device) {
  const Call call;
  SOFTGPU_TRY(call.needs_device(device));
  SOFTGPU_TRY(answer(context, &call->primary_context));
  ++call->primary_context.times_retained;
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuDevicePrimaryCtxRelease_v2, CUdevice device) {
  const Call call;
  SOFTGPU_TRY(call.needs_device(device));
  if (call->primary_context.times_retained == 0) return CUDA_ERROR_INVALID_CONTEXT;
  --call->primary_context.times_retained;
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuDevicePrimaryCtxRelease, CUdevice device) {
  return driver_cuDevicePrimaryCtxRelease_v2(device);
}

SOFTGPU_DRIVER(cuDevicePrimaryCtxGetState, CUdevice device, unsigned* flags, int* active) {
  const Call call;
  SOFTGPU_TRY(call.needs_device(device));
  SOFTGPU_TRY(answer(flags, call->primary_context.flags));
  return answer(active, call->primary_context.times_retained > 0);
}

SOFTGPU_DRIVER(cuCtxGetCurrent, CUcontext* context) {
  SOFTGPU_TRY(Call().needs_init());
  return answer(context, context_stack().empty() ? nullptr : context_stack().back());
}

SOFTGPU_DRIVER(cuCtxSetCurrent, CUcontext context) {
  const Call call;
  SOFTGPU_TRY(context != nullptr ? needs_known(call, context) : call.needs_init());
  if (!context_stack().empty()) context_stack().pop_back();
  if (context != nullptr) context_stack().push_back(context);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuCtxPushCurrent_v2, CUcontext context) {
  SOFTGPU_TRY(needs_known(Call(), context));
  context_stack().push_back(context);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuCtxPopCurrent_v2, CUcontext* context) {
  SOFTGPU_TRY(Call().needs_init());
  if (context_stack().empty()) return CUDA_ERROR_INVALID_CONTEXT;
  if (context != nullptr) *context = context_stack().back();
  context_stack().pop_back();
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuCtxGetDevice, CUdevice* device) {
  SOFTGPU_TRY(Call().needs_context());
  return answer(device, 0);
}

SOFTGPU_DRIVER(cuCtxGetId, CUcontext context, unsigned long long* id) {
  const Call call;
  SOFTGPU_TRY(context != nullptr ? needs_known(call, context) : call.needs_context());
  return answer(id, 1);
}

SOFTGPU_DRIVER(cuCtxGetApiVersion, CUcontext context, unsigned* version) {
  const Call call;
  SOFTGPU_TRY(context != nullptr ? needs_known(call, context) : call.needs_context());
  return answer(version, 3020);
}

SOFTGPU_DRIVER(cuCtxGetFlags, unsigned* flags) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  return answer(flags, context_stack().back()->flags);
}

SOFTGPU_DRIVER(cuCtxSetFlags, unsigned flags) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  context_stack().back()->flags = flags;
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuCtxSynchronize, void) {
  return Call().needs_context();
}

}  // namespace softgpu
