// Loads, stores, atomic operations, and addresses. An address in shared memory is an offset. In each other
// state space, an address is the same as the generic address.
#include <algorithm>

#include "executor/expressions.h"
#include "executor/instructions.h"

namespace softgpu::executor {
namespace {

constexpr std::string_view kSpaces = ".param.local.shared.shared::cta.global.const";
constexpr std::string_view kOrders = ".weak.volatile.relaxed.acquire.release.acq_rel.cta.gpu.sys";
constexpr std::string_view kCacheHints =
    ".ca.cg.cs.lu.cv.wb.wt.nc.L1::evict_normal.L1::evict_first.L1::evict_last.L1::no_allocate.L2::64B.L2::"
    "128B.L2::256B";

void allow_access_modifiers(const Instruction& instruction, std::string_view others) {
  instruction.allow_only(std::string(kSpaces).append(kOrders).append(kCacheHints).append(others));
}

Space space_of(const Instruction& instruction) {
  for (const std::string_view modifier : instruction.modifiers) {
    if (const auto space = space_named(modifier)) return *space;
  }
  return Space::generic;
}

// Says whether the access is meant to be seen by other threads at once, or to see theirs.
bool is_coherent(const Instruction& instruction) {
  return instruction.has(".volatile") || instruction.has(".relaxed") || instruction.has(".acquire") ||
         instruction.has(".release") || instruction.has(".cg") || instruction.has(".cv");
}

std::vector<Operand> elements_of(const Instruction& instruction, const Operand& operand) {
  std::vector<Operand> elements =
      operand.form == Operand::Form::list ? operand.elements : std::vector{operand};
  const std::size_t count = instruction.has(".v4") ? 4 : instruction.has(".v2") ? 2 : 1;
  if (elements.size() != count) instruction.refuse();
  return elements;
}

std::string poll_statement(Frame& frame, const Instruction& instruction, Type type) {
  frame.kernel().note_waiting();
  return filled_in("poll(thread, $0, bytes, same_bits<$T>(seen)); ", {frame.site(instruction)},
                   type.as_bits());
}

std::string load_values(Frame& frame, const Instruction& instruction) {
  allow_access_modifiers(instruction, ".v2.v4");
  const Type type = instruction.type();
  const std::vector<Operand> results = elements_of(instruction, instruction.operand(0));
  std::string text = "const u8* const bytes = " +
                     frame.pointer(instruction, instruction.operand(1), space_of(instruction),
                                   type.size * results.size(), Use::read) +
                     "; ";
  const bool polls = is_coherent(instruction);
  if (polls) text += filled_in("const $T seen = load_atomically<$T>(bytes); ", {}, type);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string value = filled_in(polls ? "load_atomically<$T>(bytes + $0)" : "load<$T>(bytes + $0)",
                                        {std::to_string(i * type.size)}, type);
    text += frame.write(instruction, results[i], type, polls && i == 0 ? "seen" : value);
  }
  return polls ? text + poll_statement(frame, instruction, type) : text;
}

std::string store_values(Frame& frame, const Instruction& instruction) {
  allow_access_modifiers(instruction, ".v2.v4");
  const Type type = instruction.type();
  const std::vector<Operand> values = elements_of(instruction, instruction.operand(1));
  std::string text = "u8* const bytes = " +
                     frame.pointer(instruction, instruction.operand(0), space_of(instruction),
                                   type.size * values.size(), Use::write) +
                     "; ";
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += filled_in(
        is_coherent(instruction) ? "store_atomically<$T>(bytes + $0, $1); " : "store<$T>(bytes + $0, $1); ",
        {std::to_string(i * type.size), frame.read(instruction, values[i], type)}, type);
  }
  return text;
}

struct AtomicOperation {
  std::string_view modifier;
  std::string_view update;  // $0 is the old value.
};

constexpr AtomicOperation kAtomicOperations[] = {
    {".add", "$0 + $1"},
    {".and", "$0 & $1"},
    {".or", "$0 | $1"},
    {".xor", "$0 ^ $1"},
    {".min", "$0 < $1 ? $0 : $1"},
    {".max", "$0 > $1 ? $0 : $1"},
    {".inc", "$0 >= $1 ? 0 : $0 + 1"},
    {".dec", "$0 == 0 || $0 > $1 ? $1 : $0 - 1"},
    {".exch", "$1"},
    {".cas", "$0 == $1 ? $2 : $0"},
};

std::string atomic_update(const Instruction& instruction, const std::vector<std::string>& values) {
  const Type type = instruction.type();
  const auto* operation =
      std::find_if(std::begin(kAtomicOperations), std::end(kAtomicOperations),
                   [&](const AtomicOperation& known) { return instruction.has(known.modifier); });
  if (operation == std::end(kAtomicOperations) || values.size() != (instruction.has(".cas") ? 3U : 2U))
    instruction.refuse();
  allow_access_modifiers(instruction, ".noftz" + std::string(operation->modifier));
  if (type.is_integer()) return filled_in(operation->update, values);
  if (operation->modifier != ".add") instruction.refuse();
  const auto sum = [&](FloatMode mode) {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < parts_of(type); ++index) {
      const auto input = [&](std::size_t i) { return as_input(part(values[i], type, index), type, mode); };
      parts.push_back(as_output(input(0) + " + " + input(1), type, mode));
    }
    return from_parts(parts);
  };
  if (!type.is_floating() || type.size != 4) return sum({});
  // Outside shared memory, a GPU's atomic sum of floats flushes subnormal numbers to zero.
  FloatMode flushing;
  flushing.flushes = true;
  return "is_shared(thread, u64(bytes)) ? " + sum({}) + " : " + sum(flushing);
}

// The instruction red is atom without a result.
std::string update_value(Frame& frame, const Instruction& instruction) {
  const Type type = instruction.type();
  const bool has_result = instruction.opcode == "atom";
  const std::size_t address = has_result ? 1 : 0;
  std::vector<std::string> values{"old"};
  for (std::size_t i = address + 1; i < instruction.operands.size(); ++i)
    values.push_back(frame.read(instruction, instruction.operands[i], type));
  const std::string bytes =
      frame.pointer(instruction, instruction.operand(address), space_of(instruction), type.size, Use::write);
  std::string text = filled_in(
      "u8* const bytes = $0; const $T seen = update_atomically<$T>(bytes, [&]($T old) { return $T($1); }); ",
      {bytes, atomic_update(instruction, values)}, type);
  if (!has_result || !frame.is_ever_read(instruction, instruction.operands[0])) return text;
  return text + frame.write(instruction, instruction.operands[0], type, "seen") +
         poll_statement(frame, instruction, type);
}

std::string convert_address(Frame& frame, const Instruction& instruction) {
  instruction.allow_only(".to" + std::string(kSpaces));
  if (instruction.type().size != 8) instruction.refuse();
  std::string address = frame.read(instruction, instruction.operand(1), kU64);
  if (space_of(instruction) == Space::shared)
    address += instruction.has(".to") ? " - u64(shared)" : " + u64(shared)";
  return frame.write(instruction, instruction.operand(0), kU64, address);
}

std::string test_address(Frame& frame, const Instruction& instruction) {
  instruction.allow_only(".shared.shared::cta.local.global");
  const Space space = space_of(instruction);
  std::string_view test = "!is_shared(thread, $0) && !is_local(thread, $0)";
  if (space == Space::shared) test = "is_shared(thread, $0)";
  if (space == Space::local) test = "is_local(thread, $0)";
  return frame.write(instruction, instruction.operand(0), kPredicate,
                     filled_in(test, {frame.read(instruction, instruction.operand(1), kU64)}));
}

}  // namespace

Statements translate_memory(Frame& frame, const Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (opcode == "ld" || opcode == "ldu") return load_values(frame, instruction);
  if (opcode == "st") return store_values(frame, instruction);
  if (opcode == "atom" || opcode == "red") return update_value(frame, instruction);
  if (opcode == "cvta") return convert_address(frame, instruction);
  if (opcode == "isspacep") return test_address(frame, instruction);
  if (opcode == "prefetch" || opcode == "prefetchu") return "";
  return std::nullopt;
}

}  // namespace softgpu::executor
