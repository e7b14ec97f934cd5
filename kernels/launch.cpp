#include "kernels/launch.h"

#include <cstring>

#include "kernels/gpu.h"
#include "kernels/on_cpu.h"
#include "kernels/on_host.h"

namespace gamut {
namespace {

template <typename Kernel, typename... Result>
void run(const Kernel& kernel, Span span, Memory memory, Result&... result) {
  const auto on_cpu = [&](std::uint8_t* data) { run_on_cpu(kernel, {data, span.size}, result...); };
  if (gets_toolkit_kernels(memory) || !run_on_host(span, memory, on_cpu)) gpu().run(kernel, span, result...);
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
    gpu().copy(to.data, from, to.size);
}

void download(Span from, Memory memory, std::uint8_t* to) {
  if (!run_on_host(from, memory, [&](const std::uint8_t* data) { std::memcpy(to, data, from.size); }))
    gpu().copy(to, from.data, from.size);
}

}  // namespace gamut
