// Memory from cuMemCreate. A large enough allocation is two chunks side by side, as in an allocator that
// grows its buffers. That catches an MPI which takes one chunk for the whole allocation.
#pragma once

#include <cuda.h>

#include <functional>
#include <vector>

#include "kernels/memory.h"

namespace gamut {

// A layout lists the size of each chunk.
using VmmLayout = std::vector<std::size_t>;
VmmLayout vmm_layout(Memory memory, std::size_t size);

void* vmm_allocate(Memory memory, std::size_t size);

// Maps the chunks for the current device to read and write. The mapping owns each handle that `chunk`
// returns.
void* vmm_map(const VmmLayout& layout,
              const std::function<CUmemGenericAllocationHandle(std::size_t index)>& chunk);
void vmm_unmap(void* start, const VmmLayout& layout);

}  // namespace gamut
