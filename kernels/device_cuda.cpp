#include <cstring>

#include "kernels/cuda_error.h"
#include "kernels/device.h"
#include "kernels/softgpu_lookup.h"

namespace gamut {
namespace {

static_assert(sizeof(IpcHandle) == sizeof(cudaIpcMemHandle_t));

bool has(cudaDeviceAttr attribute) {
  int value = 0;
  return cudaDeviceGetAttribute(&value, attribute, 0) == cudaSuccess && value != 0;
}

void synchronize() {
  throw_on_error(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
}

}  // namespace

Device open_device() {
  std::array<char, 32> address{};
  try {
    throw_on_error(cudaSetDevice(0), "cudaSetDevice");
    // Before CUDA 12 only this creates the context, which some MPIs look for in MPI_Init.
    throw_on_error(cudaFree(nullptr), "cudaFree");
    throw_on_error(cudaDeviceGetPCIBusId(address.data(), address.size(), 0), "cudaDeviceGetPCIBusId");
  } catch (const std::runtime_error& error) {
    return {DeviceKind::none, error.what()};
  }
  return {GAMUT_SOFTGPU(softgpuLaunch) != nullptr ? DeviceKind::soft : DeviceKind::cuda, address.data(),
          has(cudaDevAttrManagedMemory), has(cudaDevAttrMemoryPoolsSupported)};
}

void* device_allocate(Memory memory, std::size_t size) {
  void* pointer = nullptr;
  switch (memory) {
    case Memory::pinned:
      throw_on_error(cudaMallocHost(&pointer, size), "cudaMallocHost");
      break;
    case Memory::managed:
      throw_on_error(cudaMallocManaged(&pointer, size, cudaMemAttachGlobal), "cudaMallocManaged");
      break;
    case Memory::device:
      throw_on_error(cudaMalloc(&pointer, size), "cudaMalloc");
      break;
    case Memory::async:
      throw_on_error(cudaMallocAsync(&pointer, size, nullptr), "cudaMallocAsync");
      synchronize();
      break;
    case Memory::host:
      throw std::logic_error("host memory does not come from CUDA");
  }
  return pointer;
}

void device_free(Memory memory, void* pointer) noexcept {
  if (memory == Memory::pinned) {
    cudaFreeHost(pointer);
  } else if (memory == Memory::async) {
    cudaFreeAsync(pointer, nullptr);
    cudaStreamSynchronize(nullptr);
  } else {
    cudaFree(pointer);
  }
}

void device_copy(void* to, const void* from, std::size_t size) {
  throw_on_error(cudaMemcpy(to, from, size, cudaMemcpyDefault), "cudaMemcpy");
  synchronize();  // a copy to device memory may return early
}

std::optional<IpcHandle> ipc_export(void* allocation) {
  cudaIpcMemHandle_t handle{};
  if (cudaIpcGetMemHandle(&handle, allocation) != cudaSuccess) {
    cudaGetLastError();
    return std::nullopt;
  }
  IpcHandle bytes{};
  std::memcpy(bytes.data(), &handle, sizeof handle);
  return bytes;
}

IpcMapping::IpcMapping(const IpcHandle& handle) {
  cudaIpcMemHandle_t native{};
  std::memcpy(&native, handle.data(), sizeof native);
  throw_on_error(cudaIpcOpenMemHandle(&data_, native, cudaIpcMemLazyEnablePeerAccess),
                 "cudaIpcOpenMemHandle");
}

IpcMapping::~IpcMapping() {
  cudaIpcCloseMemHandle(data_);
}

}  // namespace gamut
