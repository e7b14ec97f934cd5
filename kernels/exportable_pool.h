#pragma once

#include "kernels/cuda_error.h"

namespace gamut {

// Where this process's Memory::pool comes from.
inline cudaMemPool_t exportable_pool() {
  static cudaMemPool_t pool = nullptr;
  if (pool != nullptr) return pool;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  properties.location = {cudaMemLocationTypeDevice, current_device()};
  GAMUT_CUDA(cudaMemPoolCreate(&pool, &properties));
  return pool;
}

}  // namespace gamut
