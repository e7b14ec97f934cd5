// What the environment asks of softgpu. docs/softgpu.md describes each variable.
#pragma once

#include <cuda.h>

#include <chrono>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace softgpu {

enum class Fault { out_of_memory, no_ipc, no_peer_access };

const char* name(Fault fault);

struct Settings {
  int installed_devices = 0;
  std::vector<int> visible_devices;  // This maps each ordinal to an installed device.
  std::size_t device_bytes = 0;
  std::uint64_t seed = 0;
  std::chrono::milliseconds delay{};
  std::set<Fault> faults;
  std::string starved_library;
  std::string counted_library;

  // Throws std::invalid_argument, naming the variable.
  static Settings from_environment();
};

CUuuid device_uuid(int installed_device);

}  // namespace softgpu
