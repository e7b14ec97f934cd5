#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace gamut {

inline void throw_on_error(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // or the next kernel launch would be blamed for it
  throw std::runtime_error(std::string(call) + " returned " + std::to_string(error) + " (" +
                           cudaGetErrorString(error) + ")");
}

}  // namespace gamut
