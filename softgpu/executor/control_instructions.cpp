// Branches and calls.
#include <algorithm>

#include "executor/instructions.h"

namespace softgpu::executor {
namespace {

struct FunctionCall {
  std::vector<Operand> results;
  Operand target;
  std::vector<Operand> arguments;
};

FunctionCall parts_of_call(const Instruction& instruction) {
  FunctionCall call;
  std::size_t next = 0;
  if (instruction.operand(0).form == Operand::Form::list)
    call.results = instruction.operands[next++].elements;
  call.target = instruction.operand(next++);
  if (next < instruction.operands.size()) call.arguments = instruction.operands[next].elements;
  return call;
}

bool fits(const Frame& frame, const Instruction& instruction, const FunctionCall& call,
          const Function& callee) {
  const auto has_size = [&](const Operand& argument, const Declaration& parameter) {
    return frame.argument_size(instruction, argument) == parameter.size;
  };
  return !callee.is_kernel &&
         std::equal(call.results.begin(), call.results.end(), callee.results.begin(), callee.results.end(),
                    has_size) &&
         std::equal(call.arguments.begin(), call.arguments.end(), callee.parameters.begin(),
                    callee.parameters.end(), has_size);
}

std::string call_of(Frame& frame, const Instruction& instruction, const FunctionCall& call,
                    const Function& callee) {
  std::string text = frame.kernel().function_name(callee) + "(thread, " + frame.end_of_locals();
  for (const Operand& argument : call.arguments)
    text += ", load<" + bytes_type(frame.argument_size(instruction, argument)) + ">(" +
            frame.argument(instruction, argument) + ")";
  text += ")";
  return call.results.empty() ? text + ";"
                              : "store(" + frame.argument(instruction, call.results[0]) + ", " + text + ");";
}

std::string call_through_pointer(Frame& frame, const Instruction& instruction, const FunctionCall& call) {
  Linker& linker = frame.kernel().linker();
  const std::string pointer = frame.read(instruction, call.target, kU64);
  std::string text = "switch (" + pointer + ") {\n";
  for (const Function* callee : linker.pointer_targets(*frame.function().module)) {
    if (!fits(frame, instruction, call, *callee)) continue;
    text += "case " + std::to_string(linker.pointer_to(*callee)) +
            "UL: " + call_of(frame, instruction, call, *callee) + " break;\n";
  }
  return text + "default: fail(thread, " + frame.site(instruction) + ", Fault::function_pointer, " + pointer +
         "); }";
}

std::string call_function(Frame& frame, const Instruction& instruction) {
  const FunctionCall call = parts_of_call(instruction);
  if (instruction.scope->find(call.target.name) != nullptr)
    return call_through_pointer(frame, instruction, call);
  const Function* callee = frame.kernel().linker().function(*frame.function().module, call.target.name);
  if (callee == nullptr)
    return translate_library_call(frame, instruction, call.target.name, call.results, call.arguments);
  if (!fits(frame, instruction, call, *callee))
    throw NotModelled("a call of " + std::string(callee->name) + " with other arguments than it takes");
  return call_of(frame, instruction, call, *callee);
}

std::string jump_to(const Instruction& instruction, std::string_view label) {
  return "goto L" + std::to_string(instruction.scope->find_label(label)) + ";";
}

std::string jump_by_index(Frame& frame, const Instruction& instruction) {
  std::string text = "switch (" + frame.read(instruction, instruction.operand(0), kU32) + ") {";
  std::size_t index = 0;
  for (const std::string_view label : instruction.scope->find_branch_targets(instruction.operand(1).name))
    text += " case " + std::to_string(index++) + ": " + jump_to(instruction, label);
  return text + " } fail(thread, " + frame.site(instruction) + ", Fault::trap);";
}

}  // namespace

Statements translate_control(Frame& frame, const Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  if (opcode == "bra") return jump_to(instruction, instruction.operand(0).name);
  if (opcode == "brx") return jump_by_index(frame, instruction);
  if (opcode == "call") return call_function(frame, instruction);
  if (opcode == "ret" || (opcode == "exit" && frame.function().is_kernel)) return frame.return_statement();
  if (opcode == "trap" || opcode == "brkpt")
    return "fail(thread, " + frame.site(instruction) + ", Fault::trap);";
  return std::nullopt;
}

}  // namespace softgpu::executor
