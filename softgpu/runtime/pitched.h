// The runtime's descriptions of memory in rows and planes.
#pragma once

#include <cstddef>

namespace softgpu {

// This is cudaPitchedPtr.
struct PitchedPointer {
  void* start;
  std::size_t pitch;
  std::size_t width;
  std::size_t rows;
};

// This is cudaExtent, and cudaPos too. For memory that is no array, x counts bytes.
struct Triple {
  std::size_t x, y, z;
};

}  // namespace softgpu
