// Allocating, freeing and registering the memory of a context.
#include <sys/mman.h>

#include "driver/memory.h"

namespace softgpu {
namespace {

Allocation host_allocation(const Call& call, Kind kind, Backing backing, std::size_t size, unsigned flags) {
  Allocation allocation;
  allocation.kind = kind;
  allocation.start = reinterpret_cast<Address>(backing.bytes.get());
  allocation.size = size;
  allocation.id = call.machine().new_id();
  allocation.backing = std::move(backing);
  allocation.context = call.context();
  allocation.device = call.context()->device;
  allocation.flags = flags;
  return allocation;
}

CUresult allocate_on_host(Kind kind, std::size_t size, unsigned flags, Address& start) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (size == 0) return CUDA_ERROR_INVALID_VALUE;
  if (kind == Kind::managed && call.fires(Fault::out_of_memory, "an allocation"))
    return CUDA_ERROR_OUT_OF_MEMORY;
  const auto backing = map_host_memory(size, PROT_READ | PROT_WRITE);
  if (!backing) return CUDA_ERROR_OUT_OF_MEMORY;
  start = call.memory().add(host_allocation(call, kind, *backing, size, flags))->start;
  return CUDA_SUCCESS;
}

// UCX hooks each of the calls that use this, so they must not call one another.
CUresult allocate_on_device(CUdeviceptr* pointer, std::size_t size) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (pointer == nullptr || size == 0) return CUDA_ERROR_INVALID_VALUE;
  Address start = 0;
  SOFTGPU_TRY(allocate_device_memory(call, size, start));
  return answer(pointer, start);
}

CUresult release_host_memory(void* pointer, Kind kind, CUresult otherwise) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  const AllocationPtr& allocation = call.memory().starting_at(reinterpret_cast<Address>(pointer));
  return allocation && allocation->kind == kind && release(call, allocation) ? CUDA_SUCCESS : otherwise;
}

}  // namespace

SOFTGPU_DRIVER(cuMemAlloc_v2, CUdeviceptr* pointer, std::size_t size) {
  return allocate_on_device(pointer, size);
}

SOFTGPU_DRIVER(cuMemAllocPitch_v2, CUdeviceptr* pointer, std::size_t* pitch, std::size_t width,
               std::size_t rows, unsigned /*element_size*/) {
  std::size_t size = 0;
  SOFTGPU_TRY(answer(pitch, round_up(width, 512)));
  return __builtin_mul_overflow(*pitch, rows, &size) ? CUDA_ERROR_OUT_OF_MEMORY
                                                     : allocate_on_device(pointer, size);
}

SOFTGPU_DRIVER(cuMemAllocManaged, CUdeviceptr* pointer, std::size_t size, unsigned flags) {
  if (pointer == nullptr || (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST))
    return CUDA_ERROR_INVALID_VALUE;
  Address start = 0;
  SOFTGPU_TRY(allocate_on_host(Kind::managed, size, flags, start));
  return answer(pointer, start);
}

SOFTGPU_DRIVER(cuMemHostAlloc, void** pointer, std::size_t size, unsigned flags) {
  if (pointer == nullptr) return CUDA_ERROR_INVALID_VALUE;
  Address start = 0;
  if (size != 0) SOFTGPU_TRY(allocate_on_host(Kind::pinned, size, flags, start));
  return answer(pointer, reinterpret_cast<void*>(start));
}

SOFTGPU_DRIVER(cuMemAllocHost_v2, void** pointer, std::size_t size) {
  return driver_cuMemHostAlloc(pointer, size, 0);
}

SOFTGPU_DRIVER(cuMemFree_v2, CUdeviceptr pointer) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  if (pointer == 0) return CUDA_SUCCESS;
  const AllocationPtr allocation = call.memory().starting_at(pointer);
  if (allocation && allocation->kind == Kind::pool) {  // CUDA says that freeing such memory does not wait.
    withdraw(call, allocation);
    end_life(call, *allocation);
    return CUDA_SUCCESS;
  }
  const bool is_freeable = allocation && !allocation->imported &&
                           (allocation->kind == Kind::device || allocation->kind == Kind::managed);
  return is_freeable && release(call, allocation) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

SOFTGPU_DRIVER(cuMemFreeHost, void* pointer) {
  return pointer == nullptr ? CUDA_SUCCESS
                            : release_host_memory(pointer, Kind::pinned, CUDA_ERROR_INVALID_VALUE);
}

SOFTGPU_DRIVER(cuMemHostRegister_v2, void* pointer, std::size_t size, unsigned flags) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  const auto start = reinterpret_cast<Address>(pointer);
  if (pointer == nullptr || size == 0 || call.machine().is_device_address(start))
    return CUDA_ERROR_INVALID_VALUE;
  if (const auto overlaps = call.memory().overlapping(start, size); !overlaps.empty())
    return overlaps[0]->kind == Kind::registered ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                                 : CUDA_ERROR_INVALID_VALUE;
  const Backing callers{{std::shared_ptr<std::byte>(), static_cast<std::byte*>(pointer)}};
  call.memory().add(host_allocation(call, Kind::registered, callers, size, flags));
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuMemHostRegister, void* pointer, std::size_t size, unsigned flags) {
  return driver_cuMemHostRegister_v2(pointer, size, flags);
}

SOFTGPU_DRIVER(cuMemHostUnregister, void* pointer) {
  return release_host_memory(pointer, Kind::registered, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

SOFTGPU_DRIVER(cuMemGetInfo_v2, std::size_t* free_bytes, std::size_t* total_bytes) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  SOFTGPU_TRY(answer(free_bytes, call.device(call.context()->device).budget.available()));
  return answer(total_bytes, call.machine().settings.device_bytes);
}

}  // namespace softgpu
