// Legacy IPC handles for memory.
#include <cstring>

#include "driver/fault_handler.h"
#include "driver/state.h"

namespace softgpu {

static_assert(sizeof(ExportedMemory) <= sizeof(CUipcMemHandle));

SOFTGPU_DRIVER(cuIpcGetMemHandle, CUipcMemHandle* handle, CUdeviceptr pointer) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  // Open MPI passes pointers into an allocation, and relies on getting the handle of the whole.
  const Allocation* allocation = call.memory().containing(pointer);
  if (const SoftgpuObserver observer = call->observer;
      observer != nullptr && allocation != nullptr && allocation->kind == Kind::pool) {
    observer(kSoftgpuNote, "softgpu: cuIpcGetMemHandle refused memory from cudaMallocAsync");
  }
  if (handle == nullptr || allocation == nullptr || allocation->kind != Kind::device)
    return CUDA_ERROR_INVALID_VALUE;
  const ExportedMemory exported{allocation->backing.place, allocation->size, allocation->id};
  *handle = {};
  std::memcpy(handle->reserved, &exported, sizeof exported);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuIpcOpenMemHandle_v2, CUdeviceptr* pointer, CUipcMemHandle handle, unsigned flags) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  if (pointer == nullptr || flags > CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS) return CUDA_ERROR_INVALID_VALUE;
  ExportedMemory exported;
  std::memcpy(&exported, handle.reserved, sizeof exported);
  arm_fault_handler();
  Address start = 0;
  SOFTGPU_TRY(call.memory().open(exported, start));
  return answer(pointer, start);
}

SOFTGPU_DRIVER(cuIpcOpenMemHandle, CUdeviceptr* pointer, CUipcMemHandle handle, unsigned flags) {
  return driver_cuIpcOpenMemHandle_v2(pointer, handle, flags);
}

SOFTGPU_DRIVER(cuIpcCloseMemHandle, CUdeviceptr pointer) {
  const Call call;
  SOFTGPU_TRY(call.needs_context());
  Allocation* allocation = call.memory().starting_at(pointer);
  if (allocation == nullptr || allocation->kind != Kind::imported) return CUDA_ERROR_INVALID_VALUE;
  if (--allocation->times_opened == 0) call.memory().release(*allocation);
  return CUDA_SUCCESS;
}

}  // namespace softgpu
