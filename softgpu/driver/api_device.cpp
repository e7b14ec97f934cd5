// Initialization, and the one device.
#include <cstdio>
#include <cstring>

#include "driver/state.h"

namespace softgpu {
namespace {

constexpr int kDriverVersion = 13000;
constexpr int kPciBus = 0xfe;

// Attributes that CUDA 11.2's header lacks go by number.
constexpr int kDmaBufSupported = 124;
constexpr int kFabricHandlesSupported = 128;
constexpr int kMulticastSupported = 132;
constexpr int kGpuDirectRdmaSupported = 116;

std::optional<int> device_attribute(int attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return 8;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
      return kPciBus;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
      return 1;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
    case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID:
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
    case kDmaBufSupported:
    case kFabricHandlesSupported:
    case kMulticastSupported:
    case kGpuDirectRdmaSupported:
      return 0;
    default:
      return std::nullopt;
  }
}

CUresult answer_text(char* out, int capacity, CUdevice device, const char* text) {
  SOFTGPU_TRY(Call().needs_device(device));
  if (out == nullptr || capacity <= 0) return CUDA_ERROR_INVALID_VALUE;
  std::snprintf(out, static_cast<std::size_t>(capacity), "%s", text);
  return CUDA_SUCCESS;
}

}  // namespace

SOFTGPU_DRIVER(cuInit, unsigned flags) {
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  const Call call;
  if (!call->allocations) call->allocations.emplace();
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuDriverGetVersion, int* version) {
  return answer(version, kDriverVersion);
}

SOFTGPU_DRIVER(cuDeviceGetCount, int* count) {
  SOFTGPU_TRY(Call().needs_init());
  return answer(count, kDeviceCount);
}

SOFTGPU_DRIVER(cuDeviceGet, CUdevice* device, int ordinal) {
  SOFTGPU_TRY(Call().needs_device(ordinal));
  return answer(device, ordinal);
}

SOFTGPU_DRIVER(cuDeviceGetName, char* name, int capacity, CUdevice device) {
  return answer_text(name, capacity, device, "softgpu");
}

SOFTGPU_DRIVER(cuDeviceGetPCIBusId, char* id, int capacity, CUdevice device) {
  static_assert(kPciBus == 0xfe);
  return answer_text(id, capacity, device, "0000:FE:00.0");
}

SOFTGPU_DRIVER(cuDeviceGetUuid_v2, CUuuid* uuid, CUdevice device) {
  return answer_text(uuid != nullptr ? uuid->bytes : nullptr, sizeof(CUuuid), device, "softgpu-device0");
}

SOFTGPU_DRIVER(cuDeviceGetUuid, CUuuid* uuid, CUdevice device) {
  return driver_cuDeviceGetUuid_v2(uuid, device);
}

SOFTGPU_DRIVER(cuDeviceTotalMem_v2, std::size_t* bytes, CUdevice device) {
  SOFTGPU_TRY(Call().needs_device(device));
  return answer(bytes, Allocations::kDeviceBytes);
}

SOFTGPU_DRIVER(cuDeviceGetAttribute, int* value, int attribute, CUdevice device) {
  SOFTGPU_TRY(Call().needs_device(device));
  const auto known = device_attribute(attribute);
  if (!known) return unmodelled("cuDeviceGetAttribute(" + std::to_string(attribute) + ")");
  return answer(value, *known);
}

SOFTGPU_DRIVER(cuDeviceCanAccessPeer, int* can_access, CUdevice device, CUdevice peer) {
  const Call call;
  SOFTGPU_TRY(call.needs_device(device));
  SOFTGPU_TRY(call.needs_device(peer));
  return answer(can_access, 0);  // a device is not its own peer
}

}  // namespace softgpu
