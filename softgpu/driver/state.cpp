#include "driver/state.h"

namespace softgpu {

Driver& driver() {
  // Never destroyed: libraries call CUDA from their exit handlers.
  static auto* const instance = new Driver;
  return *instance;
}

std::vector<CUcontext>& context_stack() {
  // A key's destructor, unlike a thread_local's, does not run before the main thread's exit handlers.
  using Stack = std::vector<CUcontext>;
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* stack) { delete static_cast<Stack*>(stack); });
    return created;
  }();
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new Stack);
  return *static_cast<Stack*>(pthread_getspecific(key));
}

CUresult Call::needs_init() const {
  return (*this)->allocations ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult Call::needs_device(CUdevice device) const {
  SOFTGPU_TRY(needs_init());
  return device >= 0 && device < kDeviceCount ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult Call::needs_context() const {
  SOFTGPU_TRY(needs_init());
  if (context_stack().empty()) return CUDA_ERROR_INVALID_CONTEXT;
  return context_stack().back()->times_retained > 0 ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult Call::needs_stream(CUstream stream) const {
  if (stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
    return needs_context();
  SOFTGPU_TRY(needs_init());
  return (*this)->streams.count(stream) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

}  // namespace softgpu
