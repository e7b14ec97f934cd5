// Runs a kernel where an application would for that memory, and waits for it.
#pragma once

#include "kernels/kernels.h"
#include "kernels/memory.h"

namespace gamut {

void launch(const Fill& fill, Span span, Memory memory);
WrongBytes launch(const Check& check, Span span, Memory memory);

// False in a build without nvcc, whose kernels run only on the CPU and on softgpu.
bool has_gpu_kernels();

}  // namespace gamut
