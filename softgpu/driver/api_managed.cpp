// Advice about managed memory. Its pages never move, so the advice is only remembered, for a whole
// allocation.
#include "driver/streams.h"

namespace softgpu {
namespace {

CUresult find_managed(const Call& call, CUdeviceptr pointer, std::size_t size, Allocation*& allocation) {
  SOFTGPU_TRY(call.needs_init());
  allocation = call.memory().containing(pointer).get();
  const bool fits =
      allocation != nullptr && size != 0 && size <= allocation->start + allocation->size - pointer;
  return fits && allocation->kind == Kind::managed ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUdevice device_of(CUmemLocation location) {
  return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : CU_DEVICE_CPU;
}

}  // namespace

SOFTGPU_DRIVER(cuMemAdvise, CUdeviceptr pointer, std::size_t size, int advice, CUdevice device) {
  const Call call;
  Allocation* allocation = nullptr;
  SOFTGPU_TRY(find_managed(call, pointer, size, allocation));
  if (advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION) allocation->preferred_location = device;
  if (advice == CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION) allocation->preferred_location = CU_DEVICE_INVALID;
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuMemAdvise_v2, CUdeviceptr pointer, std::size_t size, int advice, CUmemLocation location) {
  return driver_cuMemAdvise(pointer, size, advice, device_of(location));
}

SOFTGPU_DRIVER(cuMemPrefetchAsync, CUdeviceptr pointer, std::size_t size, CUdevice device, CUstream stream) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  Allocation* allocation = nullptr;
  SOFTGPU_TRY(find_managed(call, pointer, size, allocation));
  if (device != CU_DEVICE_CPU) SOFTGPU_TRY(call.needs_device(device));
  allocation->prefetched_to = device;
  return CUDA_SUCCESS;
}
SOFTGPU_PER_THREAD(cuMemPrefetchAsync, ptsz)

SOFTGPU_DRIVER(cuMemPrefetchAsync_v2, CUdeviceptr pointer, std::size_t size, CUmemLocation location,
               unsigned /*flags*/, CUstream stream) {
  return driver_cuMemPrefetchAsync(pointer, size, device_of(location), stream);
}
SOFTGPU_PER_THREAD(cuMemPrefetchAsync_v2, ptsz)

// The device allows concurrent access to managed memory, so attaching it to a stream changes nothing.
SOFTGPU_DRIVER(cuStreamAttachMemAsync, CUstream stream, CUdeviceptr pointer, std::size_t size,
               unsigned /*flags*/) {
  const Call call;
  QueuePtr queue;
  SOFTGPU_TRY(find_queue(call, stream, queue));
  Allocation* allocation = nullptr;
  return find_managed(call, pointer, size != 0 ? size : 1, allocation);
}
SOFTGPU_PER_THREAD(cuStreamAttachMemAsync, ptsz)

SOFTGPU_DRIVER(cuMemRangeGetAttribute, void* out, std::size_t out_size, int attribute, CUdeviceptr pointer,
               std::size_t size) {
  const Call call;
  Allocation* allocation = nullptr;
  SOFTGPU_TRY(find_managed(call, pointer, size, allocation));
  const bool preferred = attribute == CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION;
  if (!preferred && attribute != CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION)
    return unmodelled("cuMemRangeGetAttribute(" + std::to_string(attribute) + ")");
  if (out_size != sizeof(int)) return CUDA_ERROR_INVALID_VALUE;
  return answer(static_cast<int*>(out),
                preferred ? allocation->preferred_location : allocation->prefetched_to);
}

}  // namespace softgpu
