#pragma once

#include "executor/frame.h"

namespace softgpu::executor {

// Returns the C++ for a register such as `%tid.x`. Throws NotModelled for an unknown one.
std::string special_register(Frame& frame, const Instruction& instruction, const Operand& operand);

}  // namespace softgpu::executor
