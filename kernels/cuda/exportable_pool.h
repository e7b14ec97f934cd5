#pragma once

#include "kernels/cuda/calls.h"

namespace gamut {

// All of this process's Memory::pool allocations come from this pool.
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
