// The instructions with which threads wait for each other: barriers, fences, and the operations of a warp.
#include "executor/expressions.h"
#include "executor/instructions.h"

namespace softgpu::executor {
namespace {

// Returns the first of these modifiers that the instruction has, without its dot.
std::string_view choice(const Instruction& instruction, std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) {
    if (!instruction.has(modifier)) continue;
    instruction.allow_only(std::string(modifier) + ".sync.cta.aligned" +
                           (instruction.has(".red") ? ".red" : ""));
    return modifier.substr(1);
  }
  instruction.refuse();
}

// The last operand of a warp's instruction is the mask of the lanes that take part.
std::string member_mask(Frame& frame, const Instruction& instruction, std::size_t operands) {
  if (!instruction.has(".sync") || instruction.operands.size() != operands) instruction.refuse();
  return frame.read(instruction, instruction.operands.back(), kU32);
}

// The result may be `value|predicate`.
std::string write_both(Frame& frame, const Instruction& instruction, const std::string& value,
                       const std::string& truth) {
  const Operand& result = instruction.operand(0);
  if (result.form != Operand::Form::list) return frame.write(instruction, result, kU32, value);
  if (result.elements.size() != 2) instruction.refuse();
  const std::string text = frame.write(instruction, result.elements[0], kU32, value);
  return text + frame.write(instruction, result.elements[1], kPredicate, truth);
}

std::string barrier(Frame& frame, const Instruction& instruction) {
  const std::string site = frame.site(instruction);
  if (instruction.has(".warp"))
    return "ballot(thread, " + site + ", true, " + member_mask(frame, instruction, 1) + ");";
  const bool reduces = instruction.has(".red");
  const std::string_view kind =
      reduces ? choice(instruction, {".popc", ".and", ".or"}) : choice(instruction, {".sync", ".arrive"});
  const std::size_t number = reduces ? 1 : 0;
  const bool has_count = instruction.operands.size() == (reduces ? 4U : 2U);
  std::string text =
      filled_in("const BarrierCounts counts = thread.services->meet_block(thread, $0, $1, $2, $3, $4); ",
                {site, frame.read(instruction, instruction.operand(number), kU32),
                 has_count ? frame.read(instruction, instruction.operands[number + 1], kU32) : "0",
                 reduces ? frame.read(instruction, instruction.operands.back(), kPredicate) : "false",
                 kind == "arrive" ? "false" : "true"});
  if (!reduces) return text;
  if (kind == "popc")
    return text + frame.write(instruction, instruction.operands[0], kU32, "counts.true_predicates");
  return text + frame.write(instruction, instruction.operands[0], kPredicate,
                            kind == "and" ? "counts.true_predicates == counts.arrived"
                                          : "counts.true_predicates != 0");
}

std::string shuffle_lanes(Frame& frame, const Instruction& instruction) {
  std::vector<std::string> values{frame.site(instruction),
                                  std::string(choice(instruction, {".up", ".down", ".bfly", ".idx"})),
                                  member_mask(frame, instruction, 5)};
  for (std::size_t i = 1; i < 4; ++i)
    values.push_back(frame.read(instruction, instruction.operands[i], kU32));
  return filled_in("const Shuffled got = shuffle(thread, $0, Shuffle::$1, $3, $4, $5, $2); ", values) +
         write_both(frame, instruction, "got.value", "got.is_in_range");
}

std::string vote(Frame& frame, const Instruction& instruction) {
  const std::string_view kind = choice(instruction, {".ballot", ".all", ".any", ".uni"});
  const std::string text = filled_in("const Ballot got = ballot(thread, $0, $2, $1); ",
                                     {frame.site(instruction), member_mask(frame, instruction, 3),
                                      frame.read(instruction, instruction.operands[1], kPredicate)});
  if (kind == "ballot") return text + frame.write(instruction, instruction.operands[0], kU32, "got.votes");
  std::string truth = kind == "any" ? "got.votes != 0" : "got.votes == got.voters";
  if (kind == "uni") truth += " || got.votes == 0";
  return text + frame.write(instruction, instruction.operands[0], kPredicate, truth);
}

std::string match_lanes(Frame& frame, const Instruction& instruction) {
  const bool needs_all = choice(instruction, {".all", ".any"}) == "all";
  const std::string text = filled_in("const Ballot got = match(thread, $0, $2, $1); ",
                                     {frame.site(instruction), member_mask(frame, instruction, 3),
                                      frame.read(instruction, instruction.operands[1], instruction.type())});
  return text + write_both(frame, instruction,
                           needs_all ? "got.votes == got.voters ? got.votes : 0" : "got.votes",
                           "got.votes == got.voters");
}

std::string reduce_lanes(Frame& frame, const Instruction& instruction) {
  const std::map<std::string_view, std::string> combinations{
      {"add", "a + b"}, {"min", "a < b ? a : b"}, {"max", "a > b ? a : b"},
      {"and", "a & b"}, {"or", "a | b"},          {"xor", "a ^ b"}};
  const Type type = instruction.type();
  if (!type.is_integer()) instruction.refuse();
  const std::string value =
      filled_in("reduce_warp(thread, $0, $2, $1, []($T a, $T b) { return $T($3); })",
                {frame.site(instruction), member_mask(frame, instruction, 3),
                 frame.read(instruction, instruction.operands[1], type),
                 combinations.at(choice(instruction, {".add", ".min", ".max", ".and", ".or", ".xor"}))},
                type);
  return frame.write(instruction, instruction.operands[0], type, value);
}

Statements statements_of(Frame& frame, const Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (opcode == "bar" || opcode == "barrier") return barrier(frame, instruction);
  if (opcode == "shfl") return shuffle_lanes(frame, instruction);
  if (opcode == "vote") return vote(frame, instruction);
  if (opcode == "match") return match_lanes(frame, instruction);
  if (opcode == "redux") return reduce_lanes(frame, instruction);
  if (opcode == "activemask")
    return frame.write(instruction, instruction.operand(0), kU32,
                       "active_lanes(thread, " + frame.site(instruction) + ")");
  if (opcode == "nanosleep") return "thread.services->yield(thread, true);";
  if (opcode == "membar" || opcode == "fence")
    return "__atomic_thread_fence(__ATOMIC_SEQ_CST); count_poll(thread);";
  return std::nullopt;
}

}  // namespace

Statements translate_waiting(Frame& frame, const Instruction& instruction) {
  Statements statements = statements_of(frame, instruction);
  if (statements) frame.kernel().note_waiting();
  return statements;
}

}  // namespace softgpu::executor
