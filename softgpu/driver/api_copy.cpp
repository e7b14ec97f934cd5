// Copying and setting memory. Each call has finished when it returns.
#include <cstring>

#include "driver/state.h"

namespace softgpu {
namespace {

// An address, and whether the call says that CUDA must know it.
struct Side {
  Address address;
  bool must_be_known;
};

Side anywhere(CUdeviceptr address) {
  return {address, false};
}
Side on_device(CUdeviceptr address) {
  return {address, true};
}
Side on_host(const void* address) {
  return {reinterpret_cast<Address>(address), false};
}

std::optional<Access> resolve(const Call& call, Side side, std::size_t size) {
  if (side.must_be_known && call.memory().containing(side.address) == nullptr) return std::nullopt;
  return call.memory().access(side.address, size);
}

void count_traffic(const Access& to, const Access& from, std::size_t size) {
  const auto device_only = [](const Access& side) { return side.kind && is_device_only(*side.kind); };
  if (to.kind == Kind::imported || from.kind == Kind::imported) {
    driver().ipc_bytes += size;
  } else if (device_only(to) != device_only(from)) {
    driver().staged_bytes += size;
  }
}

CUresult copy(Side to, Side from, std::size_t size, CUstream stream = nullptr) {
  Call call;
  SOFTGPU_TRY(call.needs_stream(stream));
  if (size == 0) return CUDA_SUCCESS;
  const auto target = resolve(call, to, size);
  const auto source = resolve(call, from, size);
  if (!target || !source) return CUDA_ERROR_INVALID_VALUE;
  call.unlock();
  std::memmove(target->bytes.get(), source->bytes.get(), size);
  count_traffic(*target, *source, size);
  return CUDA_SUCCESS;
}

}  // namespace

SOFTGPU_DRIVER(cuMemcpy, CUdeviceptr to, CUdeviceptr from, std::size_t size) {
  return copy(anywhere(to), anywhere(from), size);
}

SOFTGPU_DRIVER(cuMemcpyAsync, CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return copy(anywhere(to), anywhere(from), size, stream);
}

SOFTGPU_DRIVER(cuMemcpyHtoD_v2, CUdeviceptr to, const void* from, std::size_t size) {
  return copy(on_device(to), on_host(from), size);
}

SOFTGPU_DRIVER(cuMemcpyHtoDAsync_v2, CUdeviceptr to, const void* from, std::size_t size, CUstream stream) {
  return copy(on_device(to), on_host(from), size, stream);
}

SOFTGPU_DRIVER(cuMemcpyDtoH_v2, void* to, CUdeviceptr from, std::size_t size) {
  return copy(on_host(to), on_device(from), size);
}

SOFTGPU_DRIVER(cuMemcpyDtoHAsync_v2, void* to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return copy(on_host(to), on_device(from), size, stream);
}

SOFTGPU_DRIVER(cuMemcpyDtoD_v2, CUdeviceptr to, CUdeviceptr from, std::size_t size) {
  return copy(on_device(to), on_device(from), size);
}

SOFTGPU_DRIVER(cuMemcpyDtoDAsync_v2, CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return copy(on_device(to), on_device(from), size, stream);
}

SOFTGPU_DRIVER(cuMemsetD8Async, CUdeviceptr to, unsigned char value, std::size_t size, CUstream stream) {
  Call call;
  SOFTGPU_TRY(call.needs_stream(stream));
  if (size == 0) return CUDA_SUCCESS;
  const auto target = resolve(call, on_device(to), size);
  if (!target) return CUDA_ERROR_INVALID_VALUE;
  call.unlock();
  std::memset(target->bytes.get(), value, size);
  return CUDA_SUCCESS;
}

SOFTGPU_DRIVER(cuMemsetD8_v2, CUdeviceptr to, unsigned char value, std::size_t size) {
  return driver_cuMemsetD8Async(to, value, size, nullptr);
}

}  // namespace softgpu
