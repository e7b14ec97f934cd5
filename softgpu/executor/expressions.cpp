#include "executor/expressions.h"

namespace softgpu::executor {
namespace {

std::string format_of(Type type) {
  return type.kind == Type::Kind::half ? "Half" : "Bfloat";
}

// The modifier .ftz means nothing for doubles.
std::string flushed(const std::string& value, Type type) {
  if (type.kind == Type::Kind::half) return "flushed(" + value + ", 0x1p-14)";
  if (type.kind == Type::Kind::bfloat) return "flushed(" + value + ", 0x1p-126)";
  return type.is_floating() && type.size == 4 ? "flushed(f32(" + value + "), 0x1p-126f)" : value;
}

}  // namespace

std::string filled_in(std::string_view pattern, const std::vector<std::string>& values, Type type) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
    } else if (pattern[++i] == 'T') {
      text += type.in_cpp();
    } else {
      text += values.at(static_cast<std::size_t>(pattern[i] - '0'));
    }
  }
  return text;
}

FloatMode float_mode(const Instruction& instruction) {
  FloatMode mode;
  for (const std::string_view modifier : instruction.modifiers) {
    if (modifier == ".rz") mode.rounding = "to_zero";
    if (modifier == ".rm") mode.rounding = "down";
    if (modifier == ".rp") mode.rounding = "up";
    if (modifier == ".rni" || modifier == ".rzi" || modifier == ".rmi" || modifier == ".rpi")
      mode.to_whole = modifier.substr(1);
  }
  mode.flushes = instruction.has(".ftz");
  mode.saturates = instruction.has(".sat");
  return mode;
}

std::size_t parts_of(Type type) {
  return type.is_pair() ? 2 : 1;
}

std::string part(const std::string& value, Type type, std::size_t index) {
  return type.is_pair() ? "u16(" + value + " >> " + std::to_string(16 * index) + ")" : value;
}

std::string from_parts(const std::vector<std::string>& parts) {
  return parts.size() == 1 ? parts[0] : filled_in("(u32(u16($0)) | u32(u16($1)) << 16)", parts);
}

Type computed_as(Type type) {
  return type.is_16_bit_floating() ? kF64 : type;
}

std::string as_input(const std::string& value, Type type, FloatMode mode) {
  const std::string wide = type.is_16_bit_floating() ? format_of(type) + "::widen(" + value + ")" : value;
  return mode.flushes ? flushed(wide, type) : wide;
}

std::string as_output(const std::string& value, Type type, FloatMode mode) {
  std::string result = mode.saturates ? "within_0_and_1(" + value + ")" : value;
  if (!type.is_16_bit_floating()) return mode.flushes ? flushed(result, type) : result;
  const std::string narrow = format_of(type) + "::narrow(";
  result = narrow + result + ", Rounding::" + std::string(mode.rounding) + ")";
  return mode.flushes ? narrow + as_input(result, type, mode) + ")" : result;
}

std::string with_rounding(std::string_view pattern, std::vector<std::string> values, Type type,
                          FloatMode mode) {
  if (mode.rounding == "nearest") return "(" + filled_in(pattern, values, type) + ")";
  for (std::string& value : values) value = "unknown(" + value + ")";
  return "rounded(thread, Rounding::" + std::string(mode.rounding) + ", [&] { return " +
         filled_in(pattern, values, type) + "; })";
}

std::string converted(const std::string& value, Type from, Type to, FloatMode mode) {
  if (from.is_integer() && to.is_integer())
    return filled_in(mode.saturates ? "saturate<$T>($0)" : "$T($0)", {value}, to);
  std::string result = as_input(value, from, mode);
  if (from.is_16_bit_floating()) result = "f32(" + result + ")";
  if (!mode.to_whole.empty() && !from.is_integer())
    result = "round_" + std::string(mode.to_whole) + "(" + result + ")";
  if (to.is_integer()) return filled_in("to_integer<$T>($0)", {result}, to);
  if (to.is_16_bit_floating()) return as_output("f64(" + result + ")", to, mode);
  return as_output(with_rounding("$T($0)", {result}, to, mode), to, mode);
}

}  // namespace softgpu::executor
