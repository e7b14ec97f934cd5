#pragma once

#include "harness/support/named_enum.h"

namespace gamut {

enum class GpuApi { none, cuda };
constexpr auto enum_names(GpuApi /*unused*/) {
  return std::array{"none", "cuda"};
}

// What the ranks allocate device memory on.
struct Device {
  GpuApi api = GpuApi::none;
  bool is_simulated = false;

  bool has_gpu() const { return api != GpuApi::none; }
  bool is_real_gpu() const { return has_gpu() && !is_simulated; }
  std::strong_ordering operator<=>(const Device&) const = default;  // NOLINT(modernize-use-nullptr)
};

constexpr Device kHostOnly{GpuApi::none, false};
constexpr Device kRealCuda{GpuApi::cuda, false};
constexpr Device kSoftCuda{GpuApi::cuda, true};
constexpr std::array kDevices{kRealCuda, kSoftCuda, kHostOnly};

inline std::string name(Device device) {
  return device.is_simulated ? "soft" : name(device.api);
}

inline std::optional<Device> device_named(std::string_view word) {
  const auto* found = std::ranges::find_if(kDevices, [&](Device device) { return name(device) == word; });
  return found == kDevices.end() ? std::nullopt : std::optional(*found);
}

inline Strings device_names() {
  Strings names;
  for (const Device device : kDevices) names.push_back(name(device));
  return names;
}

inline std::string device_meaning(Device device) {
  if (device.is_simulated) return "softgpu, a software model of the CUDA driver: these are not GPU results";
  return device.is_real_gpu() ? "a real GPU" : "host memory only";
}

}  // namespace gamut
