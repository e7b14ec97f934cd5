// Runs a kernel where an application would for that memory, and waits for it.
#pragma once

#include "kernels/kernels.h"
#include "kernels/memory.h"

namespace gamut {

void launch(const Fill& fill, Span span, Memory memory);
WrongBytes launch(const Check& check, Span span, Memory memory);

// Between host memory and a span. On softgpu they are kernels, so that they do not count as the MPI's copies.
void upload(const std::uint8_t* from, Span to, Memory memory);
void download(Span from, Memory memory, std::uint8_t* to);

// False in a build without nvcc, whose kernels run only on the CPU and on softgpu.
bool has_gpu_kernels();

}  // namespace gamut
