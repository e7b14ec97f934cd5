#include "executor/translation.h"

#include "executor/frame.h"
#include "executor/instructions.h"

namespace softgpu::executor {
namespace {

std::string translate_instruction(Frame& frame, const Instruction& instruction) try {
  if (!instruction.is_readable) instruction.refuse();
  for (const auto family :
       {translate_control, translate_memory, translate_waiting, translate_comparison, translate_conversion}) {
    if (auto statements = family(frame, instruction)) return *std::move(statements);
  }
  return translate_arithmetic(frame, instruction);
} catch (const NotModelled& what) {
  // Many kernels hold instructions that they never execute.
  return "fail(thread, " + frame.refusing_site(instruction, what.what()) + ", Fault::not_modelled);";
}

std::string translate_body(Frame& frame, const Body& body) {
  std::set<std::size_t> labelled;
  for (const Scope& scope : body.scopes) {
    for (const auto& [name, number] : scope.labels) labelled.insert(number);
  }
  std::string text;
  for (std::size_t number = 0; number <= body.instructions.size(); ++number) {
    if (labelled.count(number) != 0) text += "L" + std::to_string(number) + ":;\n";
    if (number == body.instructions.size()) break;
    const Instruction& instruction = body.instructions[number];
    if (instruction.guard) text += "if (" + frame.read(instruction, *instruction.guard, kPredicate) + ") ";
    text += "{ " + translate_instruction(frame, instruction) + " }\n";
  }
  return text + frame.return_statement() + "\n";
}

}  // namespace

KernelTranslator::KernelTranslator(Linker& linker, const Function& kernel)
    : linker_(linker), kernel_(kernel) {
  Kernel::Needs& needs = result_.needs;
  for (const Declaration& parameter : kernel.parameters) {
    const std::size_t offset = aligned(needs.parameter_bytes, parameter.alignment);
    needs.parameters.push_back({offset, parameter.size});
    needs.parameter_bytes = offset + parameter.size;
  }
  needs.most_threads = std::min(needs.most_threads, kernel.most_threads.value_or(needs.most_threads));
}

Translation KernelTranslator::translate() {
  const std::string kernel_name = function_name(kernel_);
  std::string prototypes;
  std::string definitions;
  std::deque<Body> bodies;  // The tables of this class point into them.
  // Translating a function adds the functions that it calls.
  while (bodies.size() < functions_.size()) {
    const Function& function = *functions_[bodies.size()];
    const Body& body = bodies.emplace_back(function);
    Frame frame(*this, function, body);
    const std::string statements = translate_body(frame, body);
    prototypes += frame.signature() + ";\n";
    definitions += frame.signature() + " {\n" + frame.prologue() + statements + "}\n";
  }
  constexpr std::size_t kDynamicSharedAlignment = 16;
  result_.static_shared_end = shared_end_;
  result_.dynamic_shared_offset = aligned(shared_end_, kDynamicSharedAlignment);
  result_.needs.shared_bytes = shared_end_ - (result_.reserved_shared_offset ? kReservedSharedBytes : 0);
  const std::string run = result_.needs.can_wait ? kernel_name : "run_block<" + kernel_name + ">";
  result_.source =
      "using namespace softgpu::kernel_code;\nconstexpr u64 kDynamicShared = " +
      std::to_string(result_.dynamic_shared_offset) + ";\n" + prototypes + definitions +
      "extern \"C\" __attribute__((visibility(\"default\"))) void softgpu_entry(Thread& thread) { " + run +
      "(thread); }\n";
  return std::move(result_);
}

std::size_t KernelTranslator::parameter_offset(std::string_view name) const {
  std::size_t index = 0;
  while (kernel_.parameters[index].name != name) ++index;
  return result_.needs.parameters[index].offset;
}

std::string KernelTranslator::add_site(Site site) {
  result_.sites.push_back(std::move(site));
  return std::to_string(result_.sites.size() - 1);
}

std::string KernelTranslator::function_name(const Function& function) {
  const auto [entry, is_new] = function_numbers_.try_emplace(&function, functions_.size());
  if (is_new) functions_.push_back(&function);
  return "function" + std::to_string(entry->second);
}

std::string KernelTranslator::variable_address(const Declaration& variable) {
  const Variable* placed = &linker_.variable(variable);
  const auto [entry, is_new] = variable_numbers_.try_emplace(placed, result_.variables.size());
  if (is_new) result_.variables.push_back(placed);
  return "thread.variables[" + std::to_string(entry->second) + "]";
}

std::size_t KernelTranslator::take_shared(std::size_t size, std::size_t alignment) {
  const std::size_t offset = aligned(shared_end_, alignment);
  shared_end_ = offset + size;
  return offset;
}

std::string KernelTranslator::shared_offset(const Declaration& variable) {
  if (variable.linkage == Linkage::external) return "kDynamicShared";
  const auto [entry, is_new] = shared_offsets_.try_emplace(&variable);
  if (is_new) entry->second = take_shared(variable.size, variable.alignment);
  return "u64{" + std::to_string(entry->second) + "}";
}

std::string KernelTranslator::reserved_shared_offset() {
  std::optional<std::size_t>& offset = result_.reserved_shared_offset;
  if (!offset) offset = take_shared(kReservedSharedBytes, alignof(std::max_align_t));
  return std::to_string(*offset);
}

}  // namespace softgpu::executor
