// What softgpu's libcuda.so.1 offers beyond CUDA. A program that must also run on NVIDIA's driver looks
// these up with dlsym; finding them is how it knows that its device is `soft`.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

// Bytes copied by this process so far.
struct SoftgpuTraffic {
  std::uint64_t ipc_bytes;     // from or to a mapping imported from another process
  std::uint64_t staged_bytes;  // between this process's device memory and memory that the host can touch
};
SoftgpuTraffic softgpuTraffic();
// How often it has tried to open an IPC handle, whatever came of it.
std::uint64_t softgpuIpcOpens();

enum SoftgpuNotice {
  kSoftgpuUnmodelled,  // the text names a call that softgpu answered with "not supported"
  kSoftgpuFault,       // the text describes a host access to device memory; sent from a signal handler
  kSoftgpuNote,        // something that is no fault in itself, such as a refusal that a GPU would give too
  kSoftgpuMisuse,      // a use after free, or the like, which a GPU might have let pass
  kSoftgpuKernel,      // the text names a kernel that was launched and has no stand-in
};
// It may be called on any thread, and must not call CUDA.
using SoftgpuObserver = void (*)(SoftgpuNotice notice, const char* text);

// Without an observer or SOFTGPU_LOG, all but notes go to standard error. Faults always do.
void softgpuSetObserver(SoftgpuObserver observer);

// Runs `kernel` on the CPU in the order of `stream`, handing it an alias through which it may touch
// [address, address + size), and waits for it. Returns a CUresult.
using SoftgpuKernel = void (*)(void* alias, void* argument);
int softgpuLaunch(void* stream, void* address, std::size_t size, SoftgpuKernel kernel, void* argument);

// One launch of a kernel that nvcc compiled.
struct SoftgpuLaunchCall {
  unsigned grid[3];
  unsigned block[3];
  void* const* arguments;  // copies, taken at the launch
};
using SoftgpuStandIn = void (*)(const SoftgpuLaunchCall* call);

// From now on `stand_in` runs, once for each launch and in stream order, in place of any kernel whose mangled
// name contains `name`. It gets the first `count` arguments, whose sizes are given. The latest that fits
// wins.
void softgpuRegisterKernel(const char* name, SoftgpuStandIn stand_in, const std::size_t* argument_sizes,
                           std::size_t count);

// For a stand-in: where it may touch [address, address + size). Null if a kernel could not, and then the
// context has failed with CUDA_ERROR_ILLEGAL_ADDRESS.
void* softgpuAlias(const void* address, std::size_t size);
// For a stand-in: the device address of the variable in its kernel's module whose mangled name contains
// `name`, or null.
void* softgpuVariable(const char* name);

// For softgpu's runtime and NVML libraries, which keep no state of their own.
int softgpuUnmodelled(const char* call);  // returns CUDA_ERROR_NOT_SUPPORTED
int* softgpuLastRuntimeError();           // of the calling thread
int softgpuBindRuntimeContext();          // makes a primary context current if the thread has no context
}
#pragma GCC visibility pop
