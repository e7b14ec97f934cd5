#pragma once

#include "kernels/cell_kernels.h"
#include "kernels/kernels.h"
#include "kernels/memory.h"

namespace gamut {

// Starts Resample, FaceFlux or ApplyFlux over two arrays of doubles, which may be the same. Kernels run in
// order.
template <typename Kernel>
void enqueue(const Kernel& kernel, Span from, Span to, Memory memory);

void wait_for_kernels(Memory memory);

}  // namespace gamut
