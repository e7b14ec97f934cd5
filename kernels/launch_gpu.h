#pragma once

#include "kernels/kernels.h"

namespace gamut {

void launch_on_gpu(const Fill& fill, Span span);
void launch_on_gpu(const Check& check, Span span, WrongBytes& wrong);

}  // namespace gamut
