// The CUDA runtime is a thin layer over the driver. Except for those in version.cpp, its calls have one
// signature in CUDA 11, 12 and 13, and its structures are laid out as the driver's are.
#pragma once

#include "export.h"
#include "per_thread.h"

#define SOFTGPU_RUNTIME(name, ...) SOFTGPU_EXPORT_AS(int, runtime_##name, #name, __VA_ARGS__)
// `suffix` is ptsz for a function with a stream parameter, and otherwise ptds.
#define SOFTGPU_PER_THREAD(name, suffix) SOFTGPU_TWIN(runtime_##name, #name "_" #suffix)

// Like NVIDIA's, this runtime does not reach the driver through the dynamic linker, so a library that defines
// a driver function to hook it does not see the runtime's calls.
#define DRIVER(symbol)                                     \
  [] {                                                     \
    static void* const entry = softgpuEntryPoint(#symbol); \
    return entry;                                          \
  }()

namespace softgpu {

inline int remember(int error) {
  if (error != CUDA_SUCCESS && error != CUDA_ERROR_NOT_READY) *softgpuLastRuntimeError() = error;
  return error;
}

template <typename... Arguments>
int call(void* function, Arguments... arguments) {
  return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

// Calls the driver with a context current.
template <typename... Arguments>
int forward(void* function, Arguments... arguments) {
  const int bound = softgpuBindRuntimeContext();
  return remember(bound != CUDA_SUCCESS ? bound : call(function, arguments...));
}

// Calls the driver without creating a context.
template <typename... Arguments>
int query(void* function, Arguments... arguments) {
  const int initialized = call(DRIVER(cuInit), 0U);
  return remember(initialized != CUDA_SUCCESS ? initialized : call(function, arguments...));
}

}  // namespace softgpu
