// The CUDA runtime calls that Gamut makes, in a form that also builds without CUDA. Failures throw
// std::runtime_error, with the call and its error.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "kernels/memory.h"

namespace gamut {

enum class DeviceKind { none, soft, cuda };

struct Device {
  DeviceKind kind = DeviceKind::none;
  std::string identity;  // its PCI address, or the reason why there is no device
  bool has_managed_memory = false;
  bool has_memory_pools = false;
};

// Makes the first visible device current.
Device open_device();

// For every kind but Memory::host. Both return when the device has finished.
void* device_allocate(Memory memory, std::size_t size);
void device_free(Memory memory, void* pointer) noexcept;

void device_copy(void* to, const void* from, std::size_t size);

using IpcHandle = std::array<char, 64>;

// Nothing if CUDA refuses to export this memory.
std::optional<IpcHandle> ipc_export(void* allocation);

// Another process's allocation, mapped into this one.
class IpcMapping {
 public:
  explicit IpcMapping(const IpcHandle& handle);
  ~IpcMapping();  // NOLINT(performance-trivially-destructible): only a build without CUDA has nothing to
                  // close
  IpcMapping(const IpcMapping&) = delete;
  IpcMapping& operator=(const IpcMapping&) = delete;

  void* data() const { return data_; }

 private:
  void* data_ = nullptr;
};

}  // namespace gamut
