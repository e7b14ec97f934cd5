// What the runtime's kernels and graphs share.
#pragma once

#include "runtime/forward.h"

namespace softgpu {

struct Dim3 {
  unsigned x, y, z;
};

// Finds the driver's handle for a kernel, and makes a context current.
int find_kernel(const void* key, CUfunction& function);

int launch_kernel(const void* key, Dim3 grid, Dim3 block, void** arguments, std::size_t shared_bytes,
                  CUstream stream);

// This is cudaGraphAddDependencies, whose parameters differ between releases.
int add_graph_edges(void* graph, const void* from, const void* to, std::size_t count);

}  // namespace softgpu
