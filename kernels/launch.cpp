#include "kernels/launch.h"

#include "kernels/launch_gpu.h"
#include "kernels/on_cpu.h"
#include "kernels/on_host.h"

namespace gamut {
namespace {

template <typename Kernel, typename... Result>
void run(const Kernel& kernel, Span span, Memory memory, Result&... result) {
  if (run_on_host(span, memory, [&](std::uint8_t* data) {
        run_on_cpu(kernel, {data, span.size}, result...);
      }))
    return;
  if constexpr (kHaveNvcc) {
    launch_on_gpu(kernel, span, result...);
  } else {
    throw std::runtime_error("Gamut was built without nvcc");
  }
}

}  // namespace

void launch(const Fill& fill, Span span, Memory memory) {
  run(fill, span, memory);
}

WrongBytes launch(const Check& check, Span span, Memory memory) {
  WrongBytes wrong;
  run(check, span, memory, wrong);
  return wrong;
}

void upload(const std::uint8_t* from, Span to, Memory memory) {
  if (!run_on_host(to, memory, [&](std::uint8_t* data) { std::memcpy(data, from, to.size); }))
    device_copy(to.data, from, to.size);
}

void download(Span from, Memory memory, std::uint8_t* to) {
  if (!run_on_host(from, memory, [&](const std::uint8_t* data) { std::memcpy(to, data, from.size); }))
    device_copy(to, from.data, from.size);
}

bool has_gpu_kernels() {
  return kHaveNvcc;
}

}  // namespace gamut
