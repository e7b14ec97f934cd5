// A program built with --default-stream per-thread calls a twin of each function that involves a stream. The
// twin differs only in what the null stream means.
#pragma once

#include <utility>

#include "private_api.h"

namespace softgpu {

template <auto Function>
struct PerThreadTwin;

template <typename Result, typename... Parameters, Result (*Function)(Parameters...)>
struct PerThreadTwin<Function> {
  static Result call(Parameters... arguments) {
    bool& per_thread = *softgpuPerThreadDefault();
    const bool before = std::exchange(per_thread, true);
    const Result result = Function(arguments...);
    per_thread = before;
    return result;
  }
};

}  // namespace softgpu

// An indirect function gives the template's instance a C name without repeating its parameters.
#define SOFTGPU_TWIN(function, symbol)                                                                      \
  extern "C" __attribute__((no_sanitize("address", "thread"))) decltype(&(function)) resolve_##function() { \
    return softgpu::PerThreadTwin<&(function)>::call;                                                       \
  }                                                                                                         \
  extern "C" decltype(function) twin_##function asm(symbol)                                                 \
      __attribute__((visibility("default"), ifunc("resolve_" #function)));
