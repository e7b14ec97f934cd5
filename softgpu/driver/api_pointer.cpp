// Asking what a pointer is.
#include "driver/state.h"

namespace softgpu {
namespace {

constexpr int kMempoolHandle = 17;  // CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, since CUDA 11.3

// A null allocation gives the attribute's default value.
CUresult write_attribute(const Call& call, const Allocation* allocation, Address address, int attribute,
                         void* out) {
  const bool known = allocation != nullptr;
  const auto is = [&](Kind kind) { return known && allocation->kind == kind; };
  const bool on_host = is(Kind::pinned) || is(Kind::registered);
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:  // pool memory belongs to a device, not to a context
      return answer(static_cast<CUcontext*>(out),
                    known && !is(Kind::pool) ? &call->primary_context : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (!known) return answer(static_cast<unsigned*>(out), 0);
      return answer(static_cast<unsigned*>(out), on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return answer(static_cast<CUdeviceptr*>(out), known ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return answer(static_cast<Address*>(out), on_host || is(Kind::managed) ? address : 0);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return answer(static_cast<unsigned*>(out), known && allocation->sync_memops);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      return answer(static_cast<unsigned long long*>(out), known ? allocation->id : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return answer(static_cast<unsigned*>(out), is(Kind::managed));
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return answer(static_cast<int*>(out), known ? 0 : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
      return answer(static_cast<unsigned*>(out), is(Kind::device));
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return answer(static_cast<CUdeviceptr*>(out), known ? allocation->start : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return answer(static_cast<std::size_t*>(out), known ? allocation->size : 0);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return answer(static_cast<unsigned*>(out), known);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return answer(static_cast<std::uint64_t*>(out), 0);
    case kMempoolHandle:
      return answer(static_cast<CUmemoryPool*>(out), is(Kind::pool) ? &call->default_pool : nullptr);
    default:
      return unmodelled("cuPointerGetAttribute(" + std::to_string(attribute) + ")");
  }
}

}  // namespace

SOFTGPU_DRIVER(cuPointerGetAttribute, void* out, int attribute, CUdeviceptr pointer) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  const Allocation* allocation = call.memory().containing(pointer);
  if (allocation == nullptr) return CUDA_ERROR_INVALID_VALUE;
  if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && is_device_only(allocation->kind)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return write_attribute(call, allocation, pointer, attribute, out);
}

SOFTGPU_DRIVER(cuPointerGetAttributes, unsigned count, CUpointer_attribute* attributes, void** out,
               CUdeviceptr pointer) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  if (attributes == nullptr || out == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const Allocation* allocation = call.memory().containing(pointer);
  for (unsigned i = 0; i < count; ++i)
    SOFTGPU_TRY(write_attribute(call, allocation, pointer, attributes[i], out[i]));
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuPointerSetAttribute, const void* value, int attribute, CUdeviceptr pointer) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  Allocation* allocation = call.memory().containing(pointer);
  if (allocation == nullptr || value == nullptr || attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  allocation->sync_memops = *static_cast<const unsigned*>(value) != 0;
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuMemGetAddressRange_v2, CUdeviceptr* start, std::size_t* size, CUdeviceptr pointer) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  const Allocation* allocation = call.memory().containing(pointer);
  if (allocation == nullptr) return CUDA_ERROR_NOT_FOUND;
  if (start != nullptr) *start = allocation->start;
  if (size != nullptr) *size = allocation->size;
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuMemHostGetDevicePointer_v2, CUdeviceptr* pointer, void* host, unsigned flags) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  const Allocation* allocation = call.memory().containing(reinterpret_cast<Address>(host));
  if (flags != 0 || allocation == nullptr || is_device_only(allocation->kind))
    return CUDA_ERROR_INVALID_VALUE;
  return answer(pointer, reinterpret_cast<Address>(host));
}

SOFTGPU_DRIVER(cuMemRangeGetAttribute, void* out, std::size_t out_size, int attribute, CUdeviceptr pointer,
               std::size_t size) {
  const Call call;
  SOFTGPU_TRY(call.needs_init());
  if (attribute != CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION) {
    return unmodelled("cuMemRangeGetAttribute(" + std::to_string(attribute) + ")");
  }
  const auto range = call.memory().access(pointer, size);
  if (!range || range->kind != Kind::managed || out_size != sizeof(int)) return CUDA_ERROR_INVALID_VALUE;
  return answer(static_cast<int*>(out), CU_DEVICE_INVALID);  // nothing can have set a preference
}

}  // namespace softgpu
