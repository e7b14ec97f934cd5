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

enum SoftgpuNotice {
  kSoftgpuUnmodelled,  // the text names a call that softgpu answered with "not supported"
  kSoftgpuFault,       // the text describes a host access to device memory; sent from a signal handler
  kSoftgpuNote,        // the text says why softgpu refused a call, as a GPU would have; no fault in itself
};
using SoftgpuObserver = void (*)(SoftgpuNotice notice, const char* text);

// Without an observer, unmodelled calls go to standard error. Faults always do.
void softgpuSetObserver(SoftgpuObserver observer);

// Runs `kernel` on the CPU in the order of `stream`, handing it an alias through which it may touch
// [address, address + size). Returns a CUresult.
using SoftgpuKernel = void (*)(void* alias, void* argument);
int softgpuLaunch(void* stream, void* address, std::size_t size, SoftgpuKernel kernel, void* argument);

// For softgpu's runtime and NVML libraries, which keep no state of their own.
int softgpuUnmodelled(const char* call);  // returns CUDA_ERROR_NOT_SUPPORTED
int* softgpuLastRuntimeError();           // of the calling thread
int softgpuBindRuntimeContext();          // makes the primary context current if the thread has none
}
#pragma GCC visibility pop
