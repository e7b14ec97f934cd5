// Looking up entry points and error texts.
#include <dlfcn.h>

#include <cstring>

#include "driver/state.h"
#include "errors.h"

namespace softgpu {
namespace {

struct Revision {
  const char* name;
  int since;
  const char* suffix;
};

// These functions changed their parameters in CUDA 11 or later. The newest revision comes first. For any
// other function, every release since 11 means "_v2" by the plain name.
constexpr Revision kRevisions[] = {
    {"cuCtxCreate", 12050, "_v4"},        {"cuCtxCreate", 11040, "_v3"},
    {"cuCtxGetDevice", 13000, "_v2"},     {"cuCtxGetDevice", 0, ""},
    {"cuCtxSynchronize", 13000, "_v2"},   {"cuCtxSynchronize", 0, ""},
    {"cuGetProcAddress", 12000, "_v2"},   {"cuGetProcAddress", 0, ""},
    {"cuMemAdvise", 12020, "_v2"},        {"cuMemAdvise", 0, ""},
    {"cuMemPrefetchAsync", 12020, "_v2"}, {"cuMemPrefetchAsync", 0, ""},
    {"cuStreamGetCtx", 12050, "_v2"},     {"cuStreamGetCtx", 0, ""},
};

constexpr std::uint64_t kPerThreadFlag = 2;  // CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM

void* entry_point(const std::string& name, int version, std::uint64_t flags) {
  std::string revised = name + "_v2";
  for (const Revision& revision : kRevisions) {
    if (name != revision.name || version < revision.since) continue;
    revised = name + revision.suffix;
    break;
  }
  for (const std::string& stem : {revised, name}) {
    for (const char* twin : {"_ptsz", "_ptds", ""}) {
      if (*twin != '\0' && (flags & kPerThreadFlag) == 0) continue;
      if (void* function = softgpuEntryPoint((stem + twin).c_str())) return function;
    }
  }
  return nullptr;
}

CUresult describe(CUresult code, const char* ErrorText::*field, const char** text) {
  const bool known = error_text(code, &ErrorText::driver_name) != nullptr;
  SOFTGPU_TRY(answer(text, known ? error_text(code, field) : nullptr));
  return known ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

SOFTGPU_DRIVER(cuGetErrorName, CUresult code, const char** text) {
  return describe(code, &ErrorText::driver_name, text);
}

SOFTGPU_DRIVER(cuGetErrorString, CUresult code, const char** text) {
  return describe(code, &ErrorText::meaning, text);
}

SOFTGPU_DRIVER(cuGetProcAddress_v2, const char* name, void** function, int version, std::uint64_t flags,
               int* status) {
  if (name == nullptr || function == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *function = entry_point(name, version, flags);
  answer(status, *function != nullptr ? 0 : 1);  // CUdriverProcAddressQueryResult
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuGetProcAddress, const char* name, void** function, int version, std::uint64_t flags) {
  SOFTGPU_TRY(driver_cuGetProcAddress_v2(name, function, version, flags, nullptr));
  return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

// Only NVIDIA's own libraries know what is in these tables.
SOFTGPU_DRIVER(cuGetExportTable, const void** /*table*/, const CUuuid* /*id*/) {
  Dl_info caller{};
  const bool is_known = dladdr(__builtin_return_address(0), &caller) != 0 && caller.dli_fname != nullptr;
  const std::string place = is_known ? std::string(", in ") + basename(caller.dli_fname) : "";
  return unmodelled("cuGetExportTable, which a static CUDA runtime calls" + place);
}

}  // namespace softgpu

void* softgpuEntryPoint(const char* symbol) {
  static void* const self = [] {
    Dl_info info{};
    dladdr(softgpu::kRevisions, &info);
    return dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return dlsym(self, symbol);
}
