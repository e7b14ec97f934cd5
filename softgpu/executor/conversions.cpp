// The instructions mov and cvt.
#include "executor/expressions.h"
#include "executor/instructions.h"

namespace softgpu::executor {
namespace {

Type type_of_elements(const Instruction& instruction, const Operand& list) {
  const std::size_t count = list.elements.size();
  if ((count != 2 && count != 4) || count > instruction.type().size) instruction.refuse();
  return {Type::Kind::unsigned_integer, instruction.type().size / count};
}

std::string unpacked(Frame& frame, const Instruction& instruction, const Operand& list,
                     const std::string& value) {
  const Type element = type_of_elements(instruction, list);
  std::string text = "const u64 whole = " + value + "; ";
  for (std::size_t i = 0; i < list.elements.size(); ++i)
    text += frame.write(instruction, list.elements[i], element,
                        "whole >> " + std::to_string(8 * element.size * i));
  return text;
}

std::string packed(Frame& frame, const Instruction& instruction, const Operand& list) {
  const Type element = type_of_elements(instruction, list);
  std::string value = "0";
  for (std::size_t i = 0; i < list.elements.size(); ++i)
    value += " | u64(" + frame.read(instruction, list.elements[i], element) + ") << " +
             std::to_string(8 * element.size * i);
  return value;
}

std::string move_value(Frame& frame, const Instruction& instruction) {
  instruction.allow_only("");
  const Type type = instruction.type();
  const Operand& to = instruction.operand(0);
  const Operand& from = instruction.operand(1);
  const std::string value = from.form == Operand::Form::list ? packed(frame, instruction, from)
                                                             : frame.read(instruction, from, type);
  return to.form == Operand::Form::list ? unpacked(frame, instruction, to, value)
                                        : frame.write(instruction, to, type, value);
}

std::string convert_value(Frame& frame, const Instruction& instruction) {
  instruction.allow_only(".rn.rz.rm.rp.rni.rzi.rmi.rpi.ftz.sat");
  const Type to = instruction.type(0);
  const Type from = instruction.type(1);
  if (from.is_pair() || instruction.operands.size() != 1 + parts_of(to)) instruction.refuse();
  // The first of two operands becomes the upper half.
  std::vector<std::string> parts;
  for (std::size_t i = parts_of(to); i > 0; --i)
    parts.push_back(
        converted(frame.read(instruction, instruction.operands[i], from), from, to, float_mode(instruction)));
  return frame.write(instruction, instruction.operands[0], to, from_parts(parts));
}

}  // namespace

Statements translate_conversion(Frame& frame, const Instruction& instruction) {
  if (instruction.opcode == "mov") return move_value(frame, instruction);
  if (instruction.opcode == "cvt") return convert_value(frame, instruction);
  return std::nullopt;
}

}  // namespace softgpu::executor
