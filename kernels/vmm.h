// Memory from cuMemCreate. Where it is large enough it is two chunks side by side, as an allocator that grows
// its buffers makes it, so that an MPI cannot take one chunk for the whole.
#pragma once

#include <cuda.h>

#include <functional>
#include <vector>

#include "kernels/memory.h"

namespace gamut {

// The sizes of the chunks.
using VmmLayout = std::vector<std::size_t>;
VmmLayout vmm_layout(Memory memory, std::size_t size);

void* vmm_allocate(Memory memory, std::size_t size);

// For the current device to read and write. The mapping takes over each handle that `chunk` gives.
void* vmm_map(const VmmLayout& layout,
              const std::function<CUmemGenericAllocationHandle(std::size_t index)>& chunk);
void vmm_unmap(void* start, const VmmLayout& layout);

}  // namespace gamut
