#include "kernels/launch.h"

#include <stdexcept>
#include <string>

#include "kernels/device.h"
#include "kernels/launch_gpu.h"
#include "kernels/softgpu_lookup.h"

namespace gamut {
namespace {

#ifdef GAMUT_HAVE_NVCC
constexpr bool kHaveNvcc = true;
#else
constexpr bool kHaveNvcc = false;
#endif

// The kernel is copied so that the compiler knows that no store to the span changes it.
template <typename Kernel, typename... Result>
void run_on_cpu(const Kernel kernel, const Span span, Result&... result) {
  for (std::size_t index = 0; index < span.words(); index += 2) run_on_pair(kernel, span, index, result...);
}

template <typename Kernel, typename... Result>
void run(const Kernel& kernel, Span span, Memory memory, Result&... result) {
  static const auto soft_launch = GAMUT_SOFTGPU(softgpuLaunch);
  if (span.size == 0) return;
  if (!lives_on_device(memory)) {
    run_on_cpu(kernel, span, result...);
  } else if (soft_launch != nullptr) {
    auto body = [&](void* alias) {
      run_on_cpu(kernel, {static_cast<std::uint8_t*>(alias), span.size}, result...);
    };
    const auto call_body = [](void* alias, void* argument) {
      (*static_cast<decltype(body)*>(argument))(alias);
    };
    if (const int error = soft_launch(kernel_stream(), span.data, span.size, call_body, &body)) {
      throw std::runtime_error("a kernel on softgpu returned " + std::to_string(error));
    }
  } else if constexpr (kHaveNvcc) {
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

bool has_gpu_kernels() {
  return kHaveNvcc;
}

}  // namespace gamut
