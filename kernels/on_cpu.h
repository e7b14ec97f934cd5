// These run Fill and Check over a whole span, with the widest vectors that the processor has.
#pragma once

#include "kernels/kernels.h"

namespace gamut {

void run_on_cpu(const Fill& fill, Span span);
void run_on_cpu(const Check& check, Span span, WrongBytes& wrong);

}  // namespace gamut
