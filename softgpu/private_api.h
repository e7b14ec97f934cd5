// What libcuda.so.1 offers to softgpu's other libraries alone. Each int result is a CUresult.
#pragma once

#include <cuda.h>

#include "softgpu/control.h"

#pragma GCC visibility push(default)
extern "C" {

// The driver's own function, whatever other library defines that name.
void* softgpuEntryPoint(const char* symbol);

// Whether the calling thread's null stream is its per-thread one.
bool* softgpuPerThreadDefault();

int softgpuSetRuntimeDevice(int device);
int softgpuResetRuntimeDevice();

// For NVML, which sees every device whatever CUDA_VISIBLE_DEVICES says.
int softgpuInstalledDevices();
constexpr int kSoftgpuFirstPciBus = 0xe0;

// What nvcc's output declares as a program starts. Both are known afterwards by a host address.
void softgpuDeclareKernel(const void* module, const void* key, const char* name);
void softgpuDeclareVariable(const void* module, const void* key, const char* name, std::size_t size);
int softgpuLaunchKernel(const void* key, const SoftgpuLaunchCall* call, CUstream stream);
int softgpuFindVariable(const void* key, bool to_read, CUdeviceptr* address, std::size_t* size);
}
#pragma GCC visibility pop
