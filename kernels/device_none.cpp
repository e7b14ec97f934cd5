// kernels/device.h for a build without CUDA.
#include <stdexcept>

#include "kernels/device.h"

namespace gamut {
namespace {

constexpr const char* kNoCuda = "Gamut was built without CUDA's headers";

}  // namespace

Device open_device() {
  return {DeviceKind::none, kNoCuda};
}
void* device_allocate(Memory /*memory*/, std::size_t /*size*/) {
  throw std::runtime_error(kNoCuda);
}
void device_free(Memory /*memory*/, void* /*pointer*/) noexcept {}
void device_copy(void* /*to*/, const void* /*from*/, std::size_t /*size*/) {
  throw std::runtime_error(kNoCuda);
}
std::optional<IpcHandle> ipc_export(void* /*allocation*/) {
  throw std::runtime_error(kNoCuda);
}
IpcMapping::IpcMapping(const IpcHandle& /*handle*/) {
  throw std::runtime_error(kNoCuda);
}
IpcMapping::~IpcMapping() = default;

}  // namespace gamut
