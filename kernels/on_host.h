// A kernel's body runs on the CPU for host memory, and for device memory on softgpu.
#pragma once

#include <stdexcept>
#include <string>

#include "kernels/gpu.h"
#include "kernels/kernels.h"
#include "kernels/softgpu_lookup.h"

namespace gamut {

// Says whether the memory gets the GPU's kernels even on softgpu.
inline bool gets_toolkit_kernels(Memory memory) {
  return lives_on_device(memory) && gpu().has_kernels_for_softgpu();
}

// Calls `body` with an address at which the CPU may use the span. Returns false for a real GPU's memory,
// which has no such address.
template <typename Body>
bool run_on_host(Span span, Memory memory, Body body) {
  static const auto soft_launch = GAMUT_SOFTGPU(softgpuLaunch);
  if (span.size == 0) return true;
  if (!lives_on_device(memory)) {
    body(span.data);
    return true;
  }
  if (soft_launch == nullptr) return false;
  const auto call_body = [](void* alias, void* argument) {
    (*static_cast<Body*>(argument))(static_cast<std::uint8_t*>(alias));
  };
  if (const int error = soft_launch(gpu().stream(), span.data, span.size, call_body, &body))
    throw std::runtime_error("a kernel on softgpu returned " + std::to_string(error));
  return true;
}

}  // namespace gamut
