#include "kernels/gpu.h"

#include <stdexcept>
#include <string>
#include <vector>

#include "kernels/none/no_gpu.h"

#ifdef GAMUT_HAVE_CUDA
#include "kernels/cuda/cuda_gpu.h"
#endif

namespace gamut {
namespace {

std::vector<std::unique_ptr<Gpu>> built_implementations() {
  std::vector<std::unique_ptr<Gpu>> built;
#ifdef GAMUT_HAVE_CUDA
  built.push_back(std::make_unique<CudaGpu>());
#endif
  return built;
}

std::unique_ptr<Gpu> choose_implementation() {
  std::string reasons;
  for (std::unique_ptr<Gpu>& candidate : built_implementations()) {
    try {
      candidate->device_count();
      return std::move(candidate);
    } catch (const std::runtime_error& error) {
      if (!reasons.empty()) reasons += "; ";
      reasons += error.what();
    }
  }
  return std::make_unique<NoGpu>(reasons.empty() ? "Gamut was built without CUDA's headers" : reasons);
}

}  // namespace

Gpu& gpu() {
  // The object is never destroyed, because a static buffer may be freed while the process exits.
  static Gpu* const chosen = choose_implementation().release();
  return *chosen;
}

}  // namespace gamut
