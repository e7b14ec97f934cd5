// Translates one instruction to C++ statements. Each function knows one family of instructions. It returns
// nothing for an instruction of another family, and throws NotModelled for a form that it does not know.
#pragma once

#include "executor/frame.h"

namespace softgpu::executor {

using Statements = std::optional<std::string>;

Statements translate_control(Frame& frame, const Instruction& instruction);
Statements translate_memory(Frame& frame, const Instruction& instruction);
Statements translate_waiting(Frame& frame, const Instruction& instruction);
Statements translate_comparison(Frame& frame, const Instruction& instruction);
Statements translate_conversion(Frame& frame, const Instruction& instruction);
// This family takes all remaining instructions.
std::string translate_arithmetic(Frame& frame, const Instruction& instruction);

// Translates a call of a function that CUDA provides. Throws NotModelled for any other function.
std::string translate_library_call(Frame& frame, const Instruction& call, std::string_view name,
                                   const std::vector<Operand>& results,
                                   const std::vector<Operand>& arguments);

}  // namespace softgpu::executor
