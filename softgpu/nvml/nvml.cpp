// The part of NVML that UCX and UCC use, answering as a PCIe card with no NVLink and no fabric does.
// The types are spelled out because many toolkits come without nvml.h.
#include <cstdint>

#include "export.h"
#include "softgpu/control.h"

#define SOFTGPU_NVML(name, ...) SOFTGPU_EXPORT_AS(int, nvml_##name, #name, __VA_ARGS__)
#define SOFTGPU_NVML_UNMODELLED(name) \
  SOFTGPU_NVML(name, void) {          \
    softgpuUnmodelled(#name);         \
    return kNotSupported;             \
  }

namespace {

enum Result { kSuccess = 0, kInvalidArgument = 2, kNotSupported = 3 };

constexpr unsigned kNvLinkCountField = 91;

struct FieldValue {
  unsigned field;
  unsigned scope;
  long long timestamp;
  long long latency;
  int type;
  int result;
  std::uint64_t value;
};

const int the_device = 0;

int absent_feature(const void* device) {
  return device == &the_device ? kNotSupported : kInvalidArgument;
}

}  // namespace

SOFTGPU_NVML(nvmlInit_v2, void) {
  return kSuccess;
}
SOFTGPU_NVML(nvmlInit, void) {
  return kSuccess;
}
SOFTGPU_NVML(nvmlShutdown, void) {
  return kSuccess;
}

SOFTGPU_EXPORT_AS(const char*, nvml_error_string, "nvmlErrorString", int result) {
  if (result == kSuccess) return "Success";
  if (result == kInvalidArgument) return "Invalid Argument";
  return result == kNotSupported ? "Not Supported" : "Unknown Error";
}

SOFTGPU_NVML(nvmlDeviceGetCount_v2, unsigned* count) {
  if (count == nullptr) return kInvalidArgument;
  *count = 1;
  return kSuccess;
}

SOFTGPU_NVML(nvmlDeviceGetHandleByIndex_v2, unsigned index, const void** device) {
  if (index != 0 || device == nullptr) return kInvalidArgument;
  *device = &the_device;
  return kSuccess;
}

SOFTGPU_NVML(nvmlDeviceGetHandleByIndex, unsigned index, const void** device) {
  return nvml_nvmlDeviceGetHandleByIndex_v2(index, device);
}

SOFTGPU_NVML(nvmlDeviceGetFieldValues, const void* device, int count, FieldValue* values) {
  if (device != &the_device || values == nullptr) return kInvalidArgument;
  for (int i = 0; i < count; ++i) {
    if (values[i].field != kNvLinkCountField) softgpuUnmodelled("nvmlDeviceGetFieldValues");
    values[i].result = kNotSupported;
  }
  return kSuccess;
}

SOFTGPU_NVML(nvmlDeviceGetNvLinkRemotePciInfo_v2, const void* device) {
  return absent_feature(device);
}
SOFTGPU_NVML(nvmlDeviceGetNvLinkRemoteDeviceType, const void* device) {
  return absent_feature(device);
}
SOFTGPU_NVML(nvmlDeviceGetGpuFabricInfo, const void* device) {
  return absent_feature(device);
}
SOFTGPU_NVML(nvmlDeviceGetGpuFabricInfoV, const void* device) {
  return absent_feature(device);
}

SOFTGPU_NVML_UNMODELLED(nvmlDeviceGetPciInfo_v3)
SOFTGPU_NVML_UNMODELLED(nvmlDeviceGetUUID)
