// The instructions setp, set and slct.
#include "executor/expressions.h"
#include "executor/instructions.h"

namespace softgpu::executor {
namespace {

struct Comparison {
  std::string_view modifier;
  std::string_view expression;
};

// A comparison whose name ends in u is true if either operand is NaN.
constexpr Comparison kComparisons[] = {
    {".eq", "$0 == $1"},
    {".ne", "$0 < $1 || $0 > $1"},
    {".lt", "$0 < $1"},
    {".le", "$0 <= $1"},
    {".gt", "$0 > $1"},
    {".ge", "$0 >= $1"},
    {".lo", "$0 < $1"},
    {".ls", "$0 <= $1"},
    {".hi", "$0 > $1"},
    {".hs", "$0 >= $1"},
    {".neu", "$0 != $1"},
    {".equ", "!($0 < $1 || $0 > $1)"},
    {".ltu", "!($0 >= $1)"},
    {".leu", "!($0 > $1)"},
    {".gtu", "!($0 <= $1)"},
    {".geu", "!($0 < $1)"},
    {".num", "$0 == $0 && $1 == $1"},
    {".nan", "$0 != $0 || $1 != $1"},
};

// Returns the truth of the comparison for each part of the operands.
std::vector<std::string> compared(Frame& frame, const Instruction& instruction, Type type) {
  for (Comparison comparison : kComparisons) {
    if (!instruction.has(comparison.modifier)) continue;
    instruction.allow_only(std::string(comparison.modifier) + ".and.or.xor.ftz");
    if (type.is_integer() && comparison.modifier == ".ne") comparison.expression = "$0 != $1";
    std::vector<std::string> truths;
    for (std::size_t index = 0; index < parts_of(type); ++index) {
      const auto value = [&](std::size_t operand) {
        const std::string whole = frame.read(instruction, instruction.operand(operand), type);
        return as_input(part(whole, type, index), type, float_mode(instruction));
      };
      truths.push_back("(" + filled_in(comparison.expression, {value(1), value(2)}) + ")");
    }
    return truths;
  }
  instruction.refuse();
}

std::string combined(Frame& frame, const Instruction& instruction, const std::string& truth) {
  if (instruction.operands.size() < 4) return truth;
  const char* operation = instruction.has(".and") ? " & " : instruction.has(".or") ? " | " : " ^ ";
  return "(" + truth + operation + frame.read(instruction, instruction.operands[3], kPredicate) + ")";
}

std::string set_predicates(Frame& frame, const Instruction& instruction) {
  const std::vector<std::string> truths = compared(frame, instruction, instruction.type());
  const Operand& result = instruction.operand(0);
  if (result.form != Operand::Form::list)
    return frame.write(instruction, result, kPredicate, combined(frame, instruction, truths[0]));
  if (result.elements.size() != 2) instruction.refuse();
  const std::string second = truths.size() == 2 ? truths[1] : "!" + truths[0];
  std::string text = "const bool second = " + combined(frame, instruction, second) + "; ";
  text += frame.write(instruction, result.elements[0], kPredicate, combined(frame, instruction, truths[0]));
  return text + frame.write(instruction, result.elements[1], kPredicate, "second");
}

// A true comparison gives 1 in a floating-point type, and all ones in an integer type.
std::string set_value(Frame& frame, const Instruction& instruction) {
  const Type result = instruction.type(0);
  std::vector<std::string> parts = compared(frame, instruction, instruction.type(1));
  for (std::string& truth : parts) {
    const std::string value =
        "(" + combined(frame, instruction, truth) + (result.is_integer() ? " ? -1" : " ? 1") + " : 0)";
    truth = as_output(value, result, {});
  }
  return frame.write(instruction, instruction.operand(0), result, from_parts(parts));
}

std::string select_by_sign(Frame& frame, const Instruction& instruction) {
  instruction.allow_only(".ftz");
  const Type type = instruction.type(0);
  const std::string sign = frame.read(instruction, instruction.operand(3), instruction.type(1));
  const std::vector<std::string> values{as_input(sign, instruction.type(1), float_mode(instruction)),
                                        frame.read(instruction, instruction.operand(1), type),
                                        frame.read(instruction, instruction.operand(2), type)};
  return frame.write(instruction, instruction.operand(0), type, filled_in("$0 >= 0 ? $1 : $2", values));
}

}  // namespace

Statements translate_comparison(Frame& frame, const Instruction& instruction) {
  if (instruction.opcode == "setp") return set_predicates(frame, instruction);
  if (instruction.opcode == "set") return set_value(frame, instruction);
  if (instruction.opcode == "slct") return select_by_sign(frame, instruction);
  return std::nullopt;
}

}  // namespace softgpu::executor
