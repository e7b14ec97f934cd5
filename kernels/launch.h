// These functions run a kernel where an application would run it for that kind of memory, and wait for it.
#pragma once

#include "kernels/kernels.h"
#include "kernels/memory.h"

namespace gamut {

void launch(const Fill& fill, Span span, Memory memory);
WrongBytes launch(const Check& check, Span span, Memory memory);

// These copy between host memory and a span. On softgpu they run as kernels, so that their bytes are not
// counted as the MPI's.
void upload(const std::uint8_t* from, Span to, Memory memory);
void download(Span from, Memory memory, std::uint8_t* to);

}  // namespace gamut
