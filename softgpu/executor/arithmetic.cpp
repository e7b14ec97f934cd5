// The instructions that compute one value from others.
#include "executor/expressions.h"
#include "executor/instructions.h"

namespace softgpu::executor {
namespace {

// `types` has a letter for the result and for each operand: t for the instruction's type, w for a type twice
// as wide, u for u32, and p for a predicate.
struct Operation {
  std::string_view name;
  std::string_view types;
  std::string_view expression;
};

constexpr Operation kOnIntegers[] = {
    {"add", "ttt", "$0 + $1"},
    {"add.sat", "ttt", "saturate<$T>(s128($0) + $1)"},
    {"sub", "ttt", "$0 - $1"},
    {"sub.sat", "ttt", "saturate<$T>(s128($0) - $1)"},
    {"mul.lo", "ttt", "$0 * $1"},
    {"mul.hi", "ttt", "high_product($0, $1)"},
    {"mul.wide", "www", "$0 * $1"},
    {"mad.lo", "tttt", "$0 * $1 + $2"},
    {"mad.hi", "tttt", "high_product($0, $1) + $2"},
    {"mad.wide", "wwww", "$0 * $1 + $2"},
    {"mul24.lo", "ttt", "product_of_24_bits($0, $1)"},
    {"mul24.hi", "ttt", "product_of_24_bits($0, $1) >> 16"},
    {"mad24.lo", "tttt", "product_of_24_bits($0, $1) + $2"},
    {"mad24.hi", "tttt", "(product_of_24_bits($0, $1) >> 16) + $2"},
    {"sad", "tttt", "($0 < $1 ? $1 - $0 : $0 - $1) + $2"},
    {"div", "ttt", "quotient($0, $1)"},
    {"rem", "ttt", "remainder_of($0, $1)"},
    {"abs", "tt", "$0 < 0 ? -$0 : $0"},
    {"neg", "tt", "-$0"},
    {"min", "ttt", "$0 < $1 ? $0 : $1"},
    {"max", "ttt", "$0 > $1 ? $0 : $1"},
    {"add.cc", "ttt", "add_and_carry(thread, $0, $1, false)"},
    {"addc", "ttt", "$0 + $1 + thread.carry"},
    {"addc.cc", "ttt", "add_and_carry(thread, $0, $1, thread.carry)"},
    {"sub.cc", "ttt", "subtract_and_borrow(thread, $0, $1, false)"},
    {"subc", "ttt", "$0 - $1 - thread.carry"},
    {"subc.cc", "ttt", "subtract_and_borrow(thread, $0, $1, thread.carry)"},
    {"mad.lo.cc", "tttt", "add_and_carry(thread, $T($0 * $1), $2, false)"},
    {"mad.hi.cc", "tttt", "add_and_carry(thread, high_product($0, $1), $2, false)"},
    {"madc.lo", "tttt", "$0 * $1 + $2 + thread.carry"},
    {"madc.hi", "tttt", "high_product($0, $1) + $2 + thread.carry"},
    {"madc.lo.cc", "tttt", "add_and_carry(thread, $T($0 * $1), $2, thread.carry)"},
    {"madc.hi.cc", "tttt", "add_and_carry(thread, high_product($0, $1), $2, thread.carry)"},
    {"and", "ttt", "$0 & $1"},
    {"or", "ttt", "$0 | $1"},
    {"xor", "ttt", "$0 ^ $1"},
    {"not", "tt", "~$0"},
    {"cnot", "tt", "$0 == 0"},
    {"lop3", "ttttu", "by_truth_table($0, $1, $2, $3)"},
    {"shl", "ttu", "shift_left($0, $1)"},
    {"shr", "ttu", "shift_right($0, $1)"},
    {"shf.l.wrap", "tttu", "joined($0, $1) << ($2 & 31) >> 32"},
    {"shf.l.clamp", "tttu", "joined($0, $1) << ($2 < 32 ? $2 : 32) >> 32"},
    {"shf.r.wrap", "tttu", "joined($0, $1) >> ($2 & 31)"},
    {"shf.r.clamp", "tttu", "joined($0, $1) >> ($2 < 32 ? $2 : 32)"},
    {"popc", "ut", "__builtin_popcountll($0)"},
    {"clz", "ut", "leading_zeros($0)"},
    {"bfind", "ut", "highest_bit($0)"},
    {"bfind.shiftamt", "ut", "shift_to_highest_bit($0)"},
    {"fns", "uuuu", "nth_set_bit($0, $1, s32($2))"},
    {"brev", "tt", "reversed_bits($0)"},
    {"bfe", "ttuu", "extract_bits($0, $1, $2)"},
    {"bfi", "tttuu", "insert_bits($0, $1, $2, $3)"},
    {"prmt", "tttt", "permuted_bytes($0, $1, $2)"},
    {"selp", "tttp", "$2 ? $0 : $1"},
};

constexpr Operation kOnPredicates[] = {
    {"and", "ttt", "$0 & $1"},
    {"or", "ttt", "$0 | $1"},
    {"xor", "ttt", "$0 != $1"},
    {"not", "tt", "!$0"},
};

// Where PTX allows an approximation, softgpu gives the closest number.
constexpr Operation kOnFloats[] = {
    {"add", "ttt", "$0 + $1"},
    {"sub", "ttt", "$0 - $1"},
    {"mul", "ttt", "$0 * $1"},
    {"fma", "tttt", "fused($0, $1, $2)"},
    {"fma.relu", "tttt",
     "__builtin_isnan(fused($0, $1, $2)) ? fused($0, $1, $2) : maximum(fused($0, $1, $2), $T(0))"},
    {"mad", "tttt", "fused($0, $1, $2)"},
    {"div", "ttt", "$0 / $1"},
    {"rcp", "tt", "1 / $0"},
    {"sqrt", "tt", "square_root($0)"},
    {"rsqrt", "tt", "$T(1 / __builtin_sqrt($0))"},
    {"sin", "tt", "$T(__builtin_sin($0))"},
    {"cos", "tt", "$T(__builtin_cos($0))"},
    {"tanh", "tt", "$T(__builtin_tanh($0))"},
    {"lg2", "tt", "$T(__builtin_log2($0))"},
    {"ex2", "tt", "$T(__builtin_exp2($0))"},
    {"abs", "tt", "magnitude($0)"},
    {"neg", "tt", "-$0"},
    {"copysign", "ttt", "with_sign_of($0, $1)"},
    {"min", "ttt", "minimum($0, $1)"},
    {"max", "ttt", "maximum($0, $1)"},
    {"min.NaN", "ttt", "__builtin_isunordered($0, $1) ? $0 + $1 : minimum($0, $1)"},
    {"max.NaN", "ttt", "__builtin_isunordered($0, $1) ? $0 + $1 : maximum($0, $1)"},
    {"testp.finite", "pt", "__builtin_isfinite($0)"},
    {"testp.infinite", "pt", "__builtin_isinf($0)"},
    {"testp.number", "pt", "!__builtin_isnan($0)"},
    {"testp.notanumber", "pt", "__builtin_isnan($0)"},
    {"testp.normal", "pt", "$0 == 0 || __builtin_isnormal($0)"},
    {"testp.subnormal", "pt", "$0 != 0 && __builtin_isfinite($0) && !__builtin_isnormal($0)"},
    {"selp", "tttp", "$2 ? $0 : $1"},
};

bool is_part_of_float_mode(std::string_view modifier) {
  return modifier == ".rn" || modifier == ".rz" || modifier == ".rm" || modifier == ".rp" ||
         modifier == ".ftz" || modifier == ".sat" || modifier == ".approx" || modifier == ".full";
}

template <std::size_t Count>
const Operation& find_operation(const Operation (&operations)[Count], const Instruction& instruction) {
  std::string name(instruction.opcode);
  for (const std::string_view modifier : instruction.modifiers) {
    if (instruction.type().is_integer() || !is_part_of_float_mode(modifier)) name += modifier;
  }
  for (const Operation& operation : operations) {
    if (operation.name == name && operation.types.size() == instruction.operands.size()) return operation;
  }
  instruction.refuse();
}

Type type_for(char letter, Type own) {
  if (letter == 'w') return {own.kind, 2 * own.size};
  if (letter == 'u') return kU32;
  return letter == 'p' ? kPredicate : own;
}

std::string on_whole_numbers(Frame& frame, const Instruction& instruction, const Operation& operation) {
  const Type own = instruction.type();
  if (operation.types[0] == 'w' && own.size > 4) instruction.refuse();
  std::vector<std::string> values;
  for (std::size_t i = 1; i < operation.types.size(); ++i) {
    const Type type = type_for(operation.types[i], own);
    // The factors of a wide product are read at their own size, and then extended.
    const bool is_factor = operation.types[i] == 'w' && i < 3;
    values.push_back(type.in_cpp() + "(" +
                     frame.read(instruction, instruction.operands[i], is_factor ? own : type) + ")");
  }
  return frame.write(instruction, instruction.operands[0], type_for(operation.types[0], own),
                     filled_in(operation.expression, values, own));
}

std::string on_floats(Frame& frame, const Instruction& instruction, const Operation& operation) {
  const Type own = instruction.type();
  const Type result = type_for(operation.types[0], own);
  const FloatMode mode = float_mode(instruction);
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < parts_of(own); ++index) {
    std::vector<std::string> values;
    for (std::size_t i = 1; i < operation.types.size(); ++i) {
      const Type type = type_for(operation.types[i], own);
      values.push_back(
          as_input(part(frame.read(instruction, instruction.operands[i], type), type, index), type, mode));
    }
    parts.push_back(
        as_output(with_rounding(operation.expression, values, computed_as(own), mode), result, mode));
  }
  return frame.write(instruction, instruction.operands[0], result, from_parts(parts));
}

}  // namespace

std::string translate_arithmetic(Frame& frame, const Instruction& instruction) {
  if (instruction.types.size() != 1) instruction.refuse();
  const Type type = instruction.type();
  if (type.is_integer())
    return on_whole_numbers(frame, instruction, find_operation(kOnIntegers, instruction));
  if (type.kind == Type::Kind::predicate)
    return on_whole_numbers(frame, instruction, find_operation(kOnPredicates, instruction));
  return on_floats(frame, instruction, find_operation(kOnFloats, instruction));
}

}  // namespace softgpu::executor
