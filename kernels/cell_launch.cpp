#include "kernels/cell_launch.h"

#include "kernels/gpu.h"
#include "kernels/on_host.h"

namespace gamut {
namespace {

double* doubles(std::uint8_t* bytes) {
  return reinterpret_cast<double*>(bytes);
}

}  // namespace

template <typename Kernel>
void enqueue(const Kernel& kernel, Span from, Span to, Memory memory) {
  if (gets_toolkit_kernels(memory)) return gpu().enqueue(kernel, doubles(from.data), doubles(to.data));
  // softgpu gives a launch the alias of only one span, so a first launch fetches the source's alias. An alias
  // is valid for as long as its allocation.
  const double* source = nullptr;
  const auto run = [&source, kernel](std::uint8_t* target) {
    for (int index = 0; index < kernel.size.product(); ++index) kernel(source, doubles(target), index);
  };
  if (run_on_host(from, memory, [&](std::uint8_t* data) { source = doubles(data); }) &&
      run_on_host(to, memory, run))
    return;
  gpu().enqueue(kernel, doubles(from.data), doubles(to.data));
}

template void enqueue(const Resample&, Span, Span, Memory);
template void enqueue(const FaceFlux&, Span, Span, Memory);
template void enqueue(const ApplyFlux&, Span, Span, Memory);

void wait_for_kernels(Memory memory) {
  if (lives_on_device(memory)) gpu().synchronize();
}

}  // namespace gamut
