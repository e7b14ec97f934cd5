// Builds the pieces of C++ that several families of instructions need.
#pragma once

#include "executor/body.h"

namespace softgpu::executor {

// Replaces $0 to $9 by the values, and $T by the type.
std::string filled_in(std::string_view pattern, const std::vector<std::string>& values, Type type = kU32);

// The modifiers of a floating-point instruction.
struct FloatMode {
  std::string_view rounding = "nearest";  // This is a member of the prelude's Rounding.
  std::string_view to_whole;              // This is "rni", "rzi", "rmi" or "rpi", or empty.
  bool flushes = false;
  bool saturates = false;
};

FloatMode float_mode(const Instruction& instruction);

// An instruction on a pair of 16-bit numbers computes each half by itself. Any other has one part.
std::size_t parts_of(Type type);
std::string part(const std::string& value, Type type, std::size_t index);
std::string from_parts(const std::vector<std::string>& parts);

// 16-bit numbers are computed in this type.
Type computed_as(Type type);
// These two prepare one part of an operand for arithmetic, and turn a result into one part.
std::string as_input(const std::string& value, Type type, FloatMode mode);
std::string as_output(const std::string& value, Type type, FloatMode mode);

// Fills the pattern in, and evaluates it in the mode's rounding.
std::string with_rounding(std::string_view pattern, std::vector<std::string> values, Type type,
                          FloatMode mode);

// Does what the instruction `cvt` does to one value.
std::string converted(const std::string& value, Type from, Type to, FloatMode mode);

}  // namespace softgpu::executor
