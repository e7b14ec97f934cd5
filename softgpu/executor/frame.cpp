#include "executor/frame.h"

#include <algorithm>

#include "executor/special_registers.h"

namespace softgpu::executor {
namespace {

std::string cast(Type type, const std::string& value) {
  return type.in_cpp() + "(" + value + ")";
}

// Moves a value between a register's type and an instruction's. Integers may differ in size.
std::string retyped(const std::string& value, Type from, Type to) {
  if (from.is_floating() == to.is_floating()) return from.in_cpp() == to.in_cpp() ? value : cast(to, value);
  if (to.is_floating()) return "same_bits<" + to.in_cpp() + ">(" + cast(to.as_bits(), value) + ")";
  return cast(to, "same_bits<" + from.as_bits().in_cpp() + ">(" + value + ")");
}

std::string literal(std::uint64_t bits) {
  return std::to_string(bits) + "UL";
}

std::string number_as(Number number, Type type) {
  if (number.kind == Number::Kind::integer)
    return cast(type, type.is_floating() ? cast(kS64, literal(number.bits)) : literal(number.bits));
  if (!type.is_floating()) return cast(type, literal(number.bits));
  const Type own = number.kind == Number::Kind::f32 ? kF32 : kF64;
  return retyped(retyped(literal(number.bits), kU64, own), own, type);
}

bool has_no_result(const Instruction& instruction) {
  return instruction.operands.empty() || instruction.operands[0].form == Operand::Form::address ||
         instruction.opcode == "brx" || instruction.opcode == "nanosleep" || instruction.opcode == "call" ||
         (instruction.opcode.substr(0, 3) == "bar" && !instruction.has(".red"));
}

}  // namespace

Frame::Frame(KernelTranslator& kernel, const Function& function, const Body& body)
    : kernel_(kernel), function_(function), outermost_(body.scopes.front()) {
  if (function.results.size() > 1) throw NotModelled("a function with several results");
  for (const auto* list : {&function.results, &function.parameters}) {
    for (const Declaration& parameter : *list) {
      if (parameter.space != Space::parameter) throw NotModelled("a function with parameters in registers");
    }
  }
  for (const Scope& scope : body.scopes) {
    for (const auto& [name, variable] : scope.declarations) {
      if (variable.space == Space::local) place_in_local_memory(variable);
    }
  }
  for (const Instruction& instruction : body.instructions) count_uses(instruction);
  for (const Instruction& instruction : body.instructions) track_address(instruction);
  local_bytes_ = aligned(local_bytes_, 16);
  kernel.add_local_bytes(local_bytes_ + local_alignment_ - 16);
}

void Frame::place_in_local_memory(const Declaration& variable) {
  const std::size_t offset = aligned(local_bytes_, variable.alignment);
  if (!local_offsets_.emplace(&variable, offset).second) return;
  local_bytes_ = offset + variable.size;
  local_alignment_ = std::max(local_alignment_, variable.alignment);
}

void Frame::count_uses(const Instruction& instruction) {
  bool is_result = !has_no_result(instruction);
  const auto count = [&](const Operand& operand) {
    const Register used{instruction.scope->find(operand.name), operand.name};
    if (is_result) {
      ++times_written_[used];
    } else {
      read_.insert(used);
    }
  };
  for (const Operand& operand : instruction.operands) {
    count(operand);
    std::for_each(operand.elements.begin(), operand.elements.end(), count);
    is_result = false;
  }
}

// Compilers reach local variables and parameters through registers that are set once. An access at a constant
// offset from such a register needs no check as the kernel runs.
void Frame::track_address(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  const bool is_copy = operands.size() == 2 && (instruction.opcode == "mov" || instruction.opcode == "cvta");
  const bool is_sum = operands.size() == 3 && instruction.opcode == "add" && instruction.modifiers.empty() &&
                      operands[2].form == Operand::Form::number;
  if (!is_copy && !is_sum) return;
  auto address = known_address(instruction, operands[1]);
  if (!address) return;
  // A device function's parameter has an address only as a copy in local memory.
  if (address->variable->space == Space::parameter && !function_.is_kernel)
    place_in_local_memory(*address->variable);
  const Register result{instruction.scope->find(operands[0].name), operands[0].name};
  if (instruction.guard || times_written_[result] != 1 || instruction.has(".shared")) return;
  if (is_sum) address->offset += operands[2].number.bits;
  if (result.first != nullptr && result.first->size == 8) known_addresses_[result] = *address;
}

std::optional<Frame::KnownAddress> Frame::known_address(const Instruction& instruction,
                                                        const Operand& operand) const {
  const Declaration* named = instruction.scope->find(operand.name);
  if (named == nullptr) return std::nullopt;
  if (named->space == Space::local || named->space == Space::parameter) return {{named, operand.number.bits}};
  const auto known = known_addresses_.find({named, operand.name});
  if (known == known_addresses_.end()) return std::nullopt;
  return {{known->second.variable, known->second.offset + operand.number.bits}};
}

std::string Frame::name_of(const Declaration& declaration, std::string_view name) {
  return "v" + std::to_string(numbers_.try_emplace({&declaration, name}, numbers_.size()).first->second);
}

std::string Frame::signature() {
  const std::string name = kernel_.function_name(function_);
  if (function_.is_kernel) return "static SOFTGPU_INLINE void " + name + "(Thread& thread)";
  const std::string result = function_.results.empty() ? "void" : bytes_type(function_.results[0].size);
  std::string text = "static " + result + " " + name + "(Thread& thread, u8* local";
  for (const Declaration& parameter : function_.parameters)
    text +=
        ", " + bytes_type(parameter.size) + " " + name_of(*outermost_.find(parameter.name), parameter.name);
  return text + ")";
}

std::string Frame::prologue() {
  std::string text =
      "const Window* const windows = thread.windows; u8* const shared = thread.shared;\n"
      "const u64 shared_size = thread.shared_size;\n";
  if (function_.is_kernel) {
    text += "u8* local = thread.local; u8* const parameters = const_cast<u8*>(thread.parameters);\n";
  } else {
    text += "local += -u64(local) % " + std::to_string(local_alignment_) + ";\n";
    text += "check_stack(thread, " + kernel_.add_site({}) + ", " + end_of_locals() + ");\n";
  }
  std::set<const Declaration*> parameters;
  for (const Declaration& parameter : function_.parameters) {
    const Declaration* own = *parameters.insert(outermost_.find(parameter.name)).first;
    if (local_offsets_.count(own) != 0)
      text += "store(" + bytes_of(*own) + ", " + name_of(*own, own->name) + ");\n";
  }
  // The order of the numbers, unlike that of the table, is the same in every process.
  std::vector<std::string> declarations(numbers_.size());
  for (const auto& [named, number] : numbers_) {
    const Declaration& declared = *named.first;
    const std::string type =
        declared.space == Space::registers ? declared.type.in_cpp() : bytes_type(declared.size);
    if (parameters.count(&declared) == 0) declarations[number] = type + " v" + std::to_string(number) + ";\n";
  }
  for (const std::string& declaration : declarations) text += declaration;
  return text;
}

std::string Frame::return_statement() {
  if (function_.results.empty()) return "return;";
  const Declaration& result = *outermost_.find(function_.results[0].name);
  return "return load<" + bytes_type(result.size) + ">(" + bytes_of(result) + ");";
}

std::string Frame::bytes_of(const Declaration& variable) {
  if (const auto local = local_offsets_.find(&variable); local != local_offsets_.end())
    return "local + " + std::to_string(local->second);
  const auto is_named = [&](const Declaration& parameter) {
    return outermost_.find(parameter.name) == &variable;
  };
  if (function_.is_kernel && std::any_of(function_.parameters.begin(), function_.parameters.end(), is_named))
    return "parameters + " + std::to_string(kernel_.parameter_offset(variable.name));
  return name_of(variable, variable.name) + ".at";
}

std::string Frame::address_of(const Instruction& instruction, const Operand& operand) {
  Linker& linker = kernel_.linker();
  const Declaration* variable = instruction.scope->find(operand.name);
  if (variable == nullptr) variable = linker.declaration(*function_.module, operand.name);
  if (variable == nullptr) {
    if (const Function* code = linker.function(*function_.module, operand.name))
      return literal(linker.pointer_to(*code));
    throw NotModelled(std::string(operand.name) + ", which no device code of the program defines");
  }
  const bool is_of_module = variable->module != nullptr;
  if (variable->space == Space::shared) return kernel_.shared_offset(*variable);
  if (is_of_module && (variable->space == Space::global || variable->space == Space::constant))
    return kernel_.variable_address(*variable);
  if (!is_of_module && (variable->space == Space::local || variable->space == Space::parameter))
    return cast(kU64, bytes_of(*variable));
  throw NotModelled((variable->space == Space::texture ? "the texture " : "the variable ") +
                    std::string(operand.name));
}

std::string Frame::read(const Instruction& instruction, const Operand& operand, Type type) {
  if (operand.form == Operand::Form::number) return number_as(operand.number, type);
  if (operand.form != Operand::Form::name) instruction.refuse();
  const Declaration* declared = instruction.scope->find(operand.name);
  if (declared != nullptr && declared->space == Space::registers) {
    if (declared->size != declared->type.size || operand.number.bits != 0) instruction.refuse();
    return (operand.is_negated ? "!" : "") + retyped(name_of(*declared, operand.name), declared->type, type);
  }
  if (declared == nullptr && operand.name.front() == '%')
    return cast(type, special_register(*this, instruction, operand));
  return cast(type, address_of(instruction, operand) + " + " + literal(operand.number.bits));
}

std::string Frame::write(const Instruction& instruction, const Operand& operand, Type type,
                         const std::string& value) {
  if (operand.name == "_") return "(void)(" + value + "); ";
  const Declaration* declared = instruction.scope->find(operand.name);
  if (operand.form != Operand::Form::name || declared == nullptr || declared->space != Space::registers ||
      declared->size != declared->type.size)
    instruction.refuse();
  return name_of(*declared, operand.name) + " = " + retyped(cast(type, value), type, declared->type) + "; ";
}

bool Frame::is_ever_read(const Instruction& instruction, const Operand& operand) const {
  return read_.count({instruction.scope->find(operand.name), operand.name}) != 0;
}

std::string Frame::pointer(const Instruction& instruction, const Operand& address, Space space,
                           std::size_t size, Use use) {
  if (address.form != Operand::Form::address) instruction.refuse();
  if (const auto known = known_address(instruction, address)) {
    const bool fits = size <= known->variable->size && known->offset <= known->variable->size - size;
    if (fits) return "(" + bytes_of(*known->variable) + " + " + std::to_string(known->offset) + ")";
  }
  std::string value = literal(address.number.bits);
  if (!address.name.empty()) {
    Operand base;
    base.name = address.name;
    // A sum with a 32-bit register wraps at 32 bits.
    const Declaration* declared = instruction.scope->find(address.name);
    const bool is_short = declared != nullptr && declared->space == Space::registers && declared->size < 8;
    value = cast(is_short ? kU32 : kU64, read(instruction, base, kU64) + " + " + value);
  }
  if (space != Space::shared) return generic_pointer(instruction, value, size, use);
  return "reach_shared<" + std::to_string(size) + ">(thread, shared, shared_size, " +
         site(instruction, size, use) + ", " + value + ")";
}

std::string Frame::generic_pointer(const Instruction& instruction, const std::string& address,
                                   std::size_t size, Use use) {
  return "reach<" + std::to_string(size) + ">(thread, windows, " + site(instruction, size, use) + ", " +
         address + ")";
}

std::size_t Frame::argument_size(const Instruction& call, const Operand& argument) const {
  const Declaration* declared = call.scope->find(argument.name);
  if (declared == nullptr || declared->space != Space::parameter)
    throw NotModelled("a call with arguments in registers");
  return declared->size;
}

std::string Frame::argument(const Instruction& call, const Operand& argument) {
  argument_size(call, argument);
  return bytes_of(*call.scope->find(argument.name));
}

std::string Frame::place_of(const Instruction& instruction) const {
  const auto file = function_.module->files.find(instruction.source.file);
  if (instruction.source.line == 0 || file == function_.module->files.end()) return "";
  return file->second + ":" + std::to_string(instruction.source.line);
}

std::string Frame::site(const Instruction& instruction, std::size_t size, Use use) {
  return kernel_.add_site({place_of(instruction), size, use == Use::write, ""});
}

std::string Frame::refusing_site(const Instruction& instruction, const std::string& not_modelled) {
  return kernel_.add_site({place_of(instruction), 0, false, not_modelled});
}

}  // namespace softgpu::executor
