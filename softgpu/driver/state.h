// The driver's state, and the checks with which its entry points begin.
#pragma once

#include <cuda.h>

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "driver/allocations.h"
#include "export.h"
#include "softgpu/control.h"

// The types behind CUDA's opaque handles.
struct CUctx_st {
  int times_retained = 0;
  unsigned flags = 0;
};
struct CUstream_st {
  unsigned flags = 0;
};
struct CUevent_st {
  unsigned flags = 0;
};
struct CUmemPoolHandle_st {};

#define SOFTGPU_DRIVER(name, ...) SOFTGPU_EXPORT_AS(CUresult, driver_##name, #name, __VA_ARGS__)

#define SOFTGPU_TRY(call)                                                         \
  do {                                                                            \
    if (const CUresult failure = (call); failure != CUDA_SUCCESS) return failure; \
  } while (false)

namespace softgpu {

constexpr int kDeviceCount = 1;

struct Driver {
  // Recursive, because UCX hooks mmap and munmap and may call back in from them.
  std::recursive_mutex mutex;
  std::optional<Allocations> allocations;  // present from cuInit on
  CUctx_st primary_context;
  bool runtime_holds_context = false;
  CUmemPoolHandle_st default_pool;
  std::set<CUstream> streams;
  std::set<CUevent> events;

  std::atomic<std::uint64_t> ipc_bytes{0};
  std::atomic<std::uint64_t> staged_bytes{0};
  std::atomic<SoftgpuObserver> observer{nullptr};
  std::set<std::string> unmodelled_calls_printed;
};

Driver& driver();

// The calling thread's contexts; the last is current.
std::vector<CUcontext>& context_stack();

// Holds the driver's lock for one call.
class Call {
 public:
  Call() : lock_(driver().mutex) {}

  Driver* operator->() const { return &driver(); }
  Allocations& memory() const { return *driver().allocations; }

  CUresult needs_init() const;
  CUresult needs_device(CUdevice device) const;
  CUresult needs_context() const;
  CUresult needs_stream(CUstream stream) const;

  // Before copying, or running the caller's code.
  void unlock() { lock_.unlock(); }

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

inline CUresult unmodelled(const std::string& call) {
  return static_cast<CUresult>(softgpuUnmodelled(call.c_str()));
}

template <typename Out, typename Value>
CUresult answer(Out* out, Value value) {
  if (out == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *out = static_cast<Out>(value);
  return CUDA_SUCCESS;
}

}  // namespace softgpu
