// Allocating, freeing and registering memory.
#include <algorithm>

#include "driver/fault_handler.h"
#include "driver/state.h"

namespace softgpu {
namespace {

constexpr int kFabricHandleType = 8;  // CU_MEM_HANDLE_TYPE_FABRIC, since CUDA 12.3

CUresult allocate(Kind kind, std::size_t size, CUdeviceptr* pointer) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (pointer == nullptr || size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (is_device_only(kind)) arm_fault_handler();
  Address start = 0;
  SOFTGPU_TRY(call.memory().allocate(kind, size, start));
  return answer(pointer, start);
}

CUresult release(Address start, std::initializer_list<Kind> kinds,
                 CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  const Allocation* allocation = call.memory().starting_at(start);
  if (allocation == nullptr || std::count(kinds.begin(), kinds.end(), allocation->kind) == 0)
    return otherwise;
  call.memory().release(*allocation);
  return CUDA_SUCCESS;
}

}  // namespace

SOFTGPU_DRIVER(cuMemAlloc_v2, CUdeviceptr* pointer, std::size_t size) {
  return allocate(Kind::device, size, pointer);
}

SOFTGPU_DRIVER(cuMemAllocManaged, CUdeviceptr* pointer, std::size_t size, unsigned flags) {
  if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST) return CUDA_ERROR_INVALID_VALUE;
  return allocate(Kind::managed, size, pointer);
}

SOFTGPU_DRIVER(cuMemAllocAsync, CUdeviceptr* pointer, std::size_t size, CUstream stream) {
  SOFTGPU_TRY(Call().needs_stream(stream));
  return size == 0 ? answer(pointer, 0) : allocate(Kind::pool, size, pointer);
}

SOFTGPU_DRIVER(cuMemHostAlloc, void** pointer, std::size_t size, unsigned /*flags*/) {
  if (pointer == nullptr) return CUDA_ERROR_INVALID_VALUE;
  CUdeviceptr start = 0;
  if (size != 0) SOFTGPU_TRY(allocate(Kind::pinned, size, &start));
  return answer(pointer, reinterpret_cast<void*>(start));
}

SOFTGPU_DRIVER(cuMemAllocHost_v2, void** pointer, std::size_t size) {
  return driver_cuMemHostAlloc(pointer, size, 0);
}

SOFTGPU_DRIVER(cuMemFree_v2, CUdeviceptr pointer) {
  return pointer == 0 ? CUDA_SUCCESS : release(pointer, {Kind::device, Kind::pool, Kind::managed});
}

SOFTGPU_DRIVER(cuMemFreeAsync, CUdeviceptr pointer, CUstream stream) {
  SOFTGPU_TRY(Call().needs_stream(stream));
  return pointer == 0 ? CUDA_SUCCESS : release(pointer, {Kind::device, Kind::pool});
}

SOFTGPU_DRIVER(cuMemFreeHost, void* pointer) {
  return pointer == nullptr ? CUDA_SUCCESS : release(reinterpret_cast<Address>(pointer), {Kind::pinned});
}

SOFTGPU_DRIVER(cuMemHostRegister_v2, void* pointer, std::size_t size, unsigned /*flags*/) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (pointer == nullptr || size == 0) return CUDA_ERROR_INVALID_VALUE;
  return call.memory().register_host(reinterpret_cast<Address>(pointer), size);
}

SOFTGPU_DRIVER(cuMemHostRegister, void* pointer, std::size_t size, unsigned flags) {
  return driver_cuMemHostRegister_v2(pointer, size, flags);
}

SOFTGPU_DRIVER(cuMemHostUnregister, void* pointer) {
  return release(reinterpret_cast<Address>(pointer), {Kind::registered},
                 CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

SOFTGPU_DRIVER(cuMemGetInfo_v2, std::size_t* free_bytes, std::size_t* total_bytes) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  SOFTGPU_TRY(answer(free_bytes, call.memory().free_device_bytes()));
  return answer(total_bytes, Allocations::kDeviceBytes);
}

SOFTGPU_DRIVER(cuDeviceGetDefaultMemPool, CUmemoryPool* pool, CUdevice device) {
  const Call call;
  SOFTGPU_TRY(call.needs_device(device));
  return answer(pool, &call->default_pool);
}

SOFTGPU_DRIVER(cuMemPoolGetAccess, CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  if (pool != &call->default_pool || location == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const bool own_device = location->type == CU_MEM_LOCATION_TYPE_DEVICE && location->id == 0;
  return answer(flags, own_device ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE);
}

// Stacks use the next three to ask about virtual memory management, and get the answers of a device that
// has no such memory and no fabric.
SOFTGPU_DRIVER(cuMemRetainAllocationHandle, CUmemGenericAllocationHandle* /*handle*/, void* /*address*/) {
  SOFTGPU_TRY(Call().needs_init());
  return CUDA_ERROR_INVALID_VALUE;
}

SOFTGPU_DRIVER(cuMemGetAllocationGranularity, std::size_t* granularity,
               const CUmemAllocationProp* /*properties*/, int /*option*/) {
  SOFTGPU_TRY(Call().needs_init());
  return answer(granularity, std::size_t{2} << 20);
}

SOFTGPU_DRIVER(cuMemCreate, CUmemGenericAllocationHandle* /*handle*/, std::size_t /*size*/,
               const CUmemAllocationProp* properties, unsigned long long /*flags*/) {
  SOFTGPU_TRY(Call().needs_init());
  if (properties == nullptr) return CUDA_ERROR_INVALID_VALUE;
  if ((properties->requestedHandleTypes & kFabricHandleType) != 0) return CUDA_ERROR_NOT_SUPPORTED;
  return unmodelled("cuMemCreate");
}

}  // namespace softgpu
