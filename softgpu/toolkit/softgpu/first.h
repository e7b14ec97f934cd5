// The toolkit includes this in each CUDA source file, after Clang's own header for CUDA.
#pragma once
#pragma clang system_header

// nvcc declares these for every file.
#include <cstring>
#include <new>
#include <utility>

// Clang ignores this attribute, so the host and the device would each use a copy of their own.
#undef __managed__
#define __managed__ \
  _Pragma("GCC error \"softgpu does not model __managed__ variables; use cudaMallocManaged\"")

#if defined(SOFTGPU_UNOPTIMIZED_HOST) && !defined(__CUDA_ARCH__)
#pragma clang optimize off
#endif
