// Looking up entry points and error texts.
#include <dlfcn.h>

#include <array>

#include "driver/state.h"

namespace softgpu {
namespace {

struct ErrorText {
  CUresult code;
  const char* name;
  const char* meaning;
};

#define SOFTGPU_ERROR(code, meaning) \
  ErrorText {                        \
    code, #code, meaning             \
  }
constexpr std::array kErrors{
    SOFTGPU_ERROR(CUDA_SUCCESS, "no error"),
    SOFTGPU_ERROR(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    SOFTGPU_ERROR(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    SOFTGPU_ERROR(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    SOFTGPU_ERROR(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    SOFTGPU_ERROR(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    SOFTGPU_ERROR(CUDA_ERROR_MAP_FAILED, "mapping of buffer object failed"),
    SOFTGPU_ERROR(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    SOFTGPU_ERROR(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    SOFTGPU_ERROR(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    SOFTGPU_ERROR(CUDA_ERROR_CONTEXT_IS_DESTROYED, "context is destroyed"),
    SOFTGPU_ERROR(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
                  "part or all of the requested memory range is already mapped"),
    SOFTGPU_ERROR(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
                  "pointer does not correspond to a registered memory region"),
    SOFTGPU_ERROR(CUDA_ERROR_NOT_SUPPORTED, "operation not supported"),
};

CUresult describe(CUresult code, const char* ErrorText::*field, const char** text) {
  for (const ErrorText& error : kErrors) {
    if (error.code == code) return answer(text, error.*field);
  }
  answer(text, nullptr);
  return CUDA_ERROR_INVALID_VALUE;
}

// A "_v2" is what every CUDA since 11 means by the plain name, among the calls that softgpu models.
void* entry_point(const std::string& name) {
  void* self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (self == nullptr) return nullptr;
  void* function = dlsym(self, (name + "_v2").c_str());
  if (function == nullptr) function = dlsym(self, name.c_str());
  dlclose(self);
  return function;
}

}  // namespace

SOFTGPU_DRIVER(cuGetErrorName, CUresult code, const char** text) {
  return describe(code, &ErrorText::name, text);
}

SOFTGPU_DRIVER(cuGetErrorString, CUresult code, const char** text) {
  return describe(code, &ErrorText::meaning, text);
}

SOFTGPU_DRIVER(cuGetProcAddress_v2, const char* name, void** function, int /*version*/,
               std::uint64_t /*flags*/, int* status) {
  if (name == nullptr || function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *function = entry_point(name);
  if (*function == nullptr) unmodelled(name);
  if (status != nullptr) *status = *function != nullptr ? 0 : 1;  // CUdriverProcAddressQueryResult
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuGetProcAddress, const char* name, void** function, int version, std::uint64_t flags) {
  SOFTGPU_TRY(driver_cuGetProcAddress_v2(name, function, version, flags, nullptr));
  return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

}  // namespace softgpu
