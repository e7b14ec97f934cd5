#include <cstring>

#include "driver/state.h"

namespace softgpu {
namespace {

// Kokkos compares the answer, __CUDA_ARCH__, with the device's compute capability.
void query_architecture(const SoftgpuLaunchCall* call) {
  constexpr int kArchitecture = 800;
  if (void* out = softgpuAlias(*static_cast<int**>(call->arguments[0]), sizeof(int)))
    std::memcpy(out, &kArchitecture, sizeof(int));
}

// Each array has one lock for each thread of the launch.
void clear_lock_arrays(const SoftgpuLaunchCall* call) {
  const std::size_t bytes = sizeof(std::int32_t) * call->grid[0] * call->block[0];
  for (const char* name : {"CUDA_SPACE_ATOMIC_LOCKS_DEVICE", "CUDA_SPACE_ATOMIC_LOCKS_NODE"}) {
    const auto* array = static_cast<void* const*>(softgpuAlias(softgpuVariable(name), sizeof(void*)));
    if (void* locks = array != nullptr ? softgpuAlias(*array, bytes) : nullptr) std::memset(locks, 0, bytes);
  }
}

}  // namespace

std::vector<StandIn> kokkos_stand_ins() {
  return {{"query_cuda_kernel_arch", query_architecture, {sizeof(int*)}, /*is_built_in=*/true},
          {"init_lock_arrays_cuda_kernel", clear_lock_arrays, {}, /*is_built_in=*/true}};
}

}  // namespace softgpu
