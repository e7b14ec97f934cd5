// The toolkit includes this in each CUDA source file, after Clang's own header for CUDA.
#pragma once
#pragma clang system_header

// nvcc declares these for every file.
#include <cstring>
#include <new>
#include <utility>

// nvcc has these for host code too, and Clang only for device code.
#define SOFTGPU_MIN_AND_MAX(Result, Left, Right, lesser, greater)          \
  inline Result min(Left left, Right right) {                              \
    return lesser(static_cast<Result>(left), static_cast<Result>(right));  \
  }                                                                        \
  inline Result max(Left left, Right right) {                              \
    return greater(static_cast<Result>(left), static_cast<Result>(right)); \
  }
#define SOFTGPU_FOR_TWO_TYPES(Narrow, Wide, lesser, greater)   \
  SOFTGPU_MIN_AND_MAX(Narrow, Narrow, Narrow, lesser, greater) \
  SOFTGPU_MIN_AND_MAX(Wide, Narrow, Wide, lesser, greater)     \
  SOFTGPU_MIN_AND_MAX(Wide, Wide, Narrow, lesser, greater)     \
  SOFTGPU_MIN_AND_MAX(Wide, Wide, Wide, lesser, greater)
SOFTGPU_FOR_TWO_TYPES(int, unsigned, __builtin_elementwise_min, __builtin_elementwise_max)
SOFTGPU_FOR_TWO_TYPES(long, unsigned long, __builtin_elementwise_min, __builtin_elementwise_max)
SOFTGPU_FOR_TWO_TYPES(long long, unsigned long long, __builtin_elementwise_min, __builtin_elementwise_max)
SOFTGPU_FOR_TWO_TYPES(float, double, __builtin_fmin, __builtin_fmax)
#undef SOFTGPU_FOR_TWO_TYPES
#undef SOFTGPU_MIN_AND_MAX

// Clang 19's own functions pass the mask and the value to the instruction in the wrong order.
#define SOFTGPU_REDUCTION(name, Value, builtin)                                              \
  __attribute__((device)) inline Value __softgpu_reduce_##name(unsigned mask, Value value) { \
    return builtin(value, mask);                                                             \
  }
SOFTGPU_REDUCTION(add, int, __nvvm_redux_sync_add)
SOFTGPU_REDUCTION(add, unsigned, __nvvm_redux_sync_add)
SOFTGPU_REDUCTION(min, int, __nvvm_redux_sync_min)
SOFTGPU_REDUCTION(min, unsigned, __nvvm_redux_sync_umin)
SOFTGPU_REDUCTION(max, int, __nvvm_redux_sync_max)
SOFTGPU_REDUCTION(max, unsigned, __nvvm_redux_sync_umax)
SOFTGPU_REDUCTION(and, unsigned, __nvvm_redux_sync_and)
SOFTGPU_REDUCTION(or, unsigned, __nvvm_redux_sync_or)
SOFTGPU_REDUCTION(xor, unsigned, __nvvm_redux_sync_xor)
#undef SOFTGPU_REDUCTION
#define __reduce_add_sync __softgpu_reduce_add
#define __reduce_min_sync __softgpu_reduce_min
#define __reduce_max_sync __softgpu_reduce_max
#define __reduce_and_sync __softgpu_reduce_and
#define __reduce_or_sync __softgpu_reduce_or
#define __reduce_xor_sync __softgpu_reduce_xor

// NVIDIA's headers declare this for a 16-bit atomicCAS, and Clang does not define it.
extern "C" __attribute__((device)) inline unsigned short __usAtomicCAS(unsigned short* address,
                                                                       unsigned short expected,
                                                                       unsigned short value) {
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

// Clang ignores this attribute, so the host and the device would each use a copy of their own.
#undef __managed__
#define __managed__ \
  _Pragma("GCC error \"softgpu does not model __managed__ variables; use cudaMallocManaged\"")

#if defined(SOFTGPU_UNOPTIMIZED_HOST) && !defined(__CUDA_ARCH__)
#pragma clang optimize off
#endif
