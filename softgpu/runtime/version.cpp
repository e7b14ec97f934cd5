// All that differs between the libcudart of one CUDA release and the next.
#include <cuda.h>

#include "export.h"
#include "softgpu/control.h"

SOFTGPU_EXPORT_AS(int, runtime_version, "cudaRuntimeGetVersion", int* version) {
  if (version == nullptr) return *softgpuLastRuntimeError() = CUDA_ERROR_INVALID_VALUE;
  *version =
      SOFTGPU_RUNTIME_MAJOR == 11 ? 11020 : SOFTGPU_RUNTIME_MAJOR * 1000;  // 11.2 brought cudaMallocAsync
  return CUDA_SUCCESS;
}
