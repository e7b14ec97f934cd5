#include <cstdio>

#include "driver/state.h"

using softgpu::Call;
using softgpu::driver;

SoftgpuTraffic softgpuTraffic() {
  return {driver().ipc_bytes, driver().staged_bytes};
}

void softgpuSetObserver(SoftgpuObserver observer) {
  driver().observer = observer;
}

int softgpuLaunch(void* stream, void* address, std::size_t size, SoftgpuKernel kernel, void* argument) {
  Call call;
  SOFTGPU_TRY(call.needs_stream(static_cast<CUstream>(stream)));
  const auto start = reinterpret_cast<softgpu::Address>(address);
  const auto range = call.memory().access(start, size);
  if (!range || call.memory().containing(start) == nullptr) return CUDA_ERROR_ILLEGAL_ADDRESS;
  call.unlock();
  kernel(range->bytes.get(), argument);
  return CUDA_SUCCESS;
}

int softgpuUnmodelled(const char* call) {
  if (const SoftgpuObserver observer = driver().observer) {
    observer(kSoftgpuUnmodelled, call);
  } else if (Call()->unmodelled_calls_printed.insert(call).second) {
    std::fprintf(stderr, "softgpu: %s is not modelled\n", call);
  }
  return CUDA_ERROR_NOT_SUPPORTED;
}

int* softgpuLastRuntimeError() {
  thread_local int error = 0;
  return &error;
}

int softgpuBindRuntimeContext() {
  SOFTGPU_TRY(cuInit(0));
  const Call call;
  if (!softgpu::context_stack().empty()) return CUDA_SUCCESS;
  if (!std::exchange(call->runtime_holds_context, true)) ++call->primary_context.times_retained;
  return cuCtxSetCurrent(&call->primary_context);
}
