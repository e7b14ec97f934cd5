#include "executor/linker.h"

#include <algorithm>
#include <cstring>

#include "executor/prelude/thread.h"

namespace softgpu::executor {
namespace {

template <typename Definition>
void export_from(const std::map<std::string_view, Definition>& defined,
                 std::map<std::string_view, const Definition*>& exported) {
  for (const auto& [name, definition] : defined) {
    if (definition.linkage != Linkage::visible && definition.linkage != Linkage::weak) continue;
    const Definition*& known = exported[name];
    if (known == nullptr || (known->linkage == Linkage::weak && definition.linkage == Linkage::visible))
      known = &definition;
  }
}

template <typename Definition>
const Definition* resolve(const Module& user, const std::map<std::string_view, Definition>& defined,
                          const std::map<std::string_view, const Definition*>& exported,
                          std::string_view name) {
  const auto own = defined.find(name);
  if (own != defined.end() && (own->second.linkage != Linkage::weak || !user.is_relocatable))
    return &own->second;
  const auto other = exported.find(name);
  return user.is_relocatable && other != exported.end() ? other->second : nullptr;
}

std::uint64_t bits_of(Number number, Type type) {
  if (!type.is_floating()) return number.bits;
  double wide = 0;
  float narrow = 0;
  if (number.kind == Number::Kind::f32) {
    if (type.size == sizeof narrow) return number.bits;
    std::memcpy(&narrow, &number.bits, sizeof narrow);
    wide = narrow;
  } else if (number.kind == Number::Kind::f64) {
    std::memcpy(&wide, &number.bits, sizeof wide);
  } else {
    wide = static_cast<double>(static_cast<std::int64_t>(number.bits));
  }
  narrow = static_cast<float>(wide);
  std::uint64_t bits = 0;
  std::memcpy(&bits, type.size == sizeof narrow ? static_cast<void*>(&narrow) : &wide, type.size);
  return bits;
}

// One element of an initial value: a number, or an address with an offset.
struct Element {
  std::string_view name;
  Number number;
};

Element read_address(Tokens& tokens) {
  const bool is_generic = tokens.take_if("generic");
  if (is_generic) tokens.expect("(");
  Element element{tokens.take_name(), {}};
  if (is_generic) tokens.expect(")");
  if (tokens.take_if("+") || tokens.peek() == "-") element.number = tokens.take_number();
  return element;
}

}  // namespace

Module& Linker::load(std::string ptx, bool is_relocatable) {
  Module& module = *modules_.emplace_back(std::make_unique<Module>(std::move(ptx), is_relocatable));
  if (is_relocatable) {
    export_from(module.functions, exported_functions_);
    export_from(module.variables, exported_variables_);
  }
  return module;
}

const Function* Linker::function(const Module& user, std::string_view name) const {
  if (const auto alias = user.aliases.find(name); alias != user.aliases.end()) name = alias->second;
  return resolve(user, user.functions, exported_functions_, name);
}

const Declaration* Linker::declaration(const Module& user, std::string_view name) const {
  return resolve(user, user.variables, exported_variables_, name);
}

const Variable& Linker::variable(const Declaration& declaration) {
  // The variable is entered before its value is read, because the value may point back to it.
  const auto [entry, is_new] = variables_.try_emplace(&declaration);
  if (!is_new) return entry->second;
  Variable& variable = entry->second;
  try {
    // This is how the driver aligns all device memory.
    if (declaration.alignment > 512) throw NotModelled("a variable that is aligned to more than 512 bytes");
    read_initial_value(declaration, variable);
  } catch (const NotModelled&) {
    // Other variables may already point to this one. A size of 0 keeps it from being placed on a device.
    variable = {};
    throw;
  }
  variable.size = std::max({declaration.size, variable.initial_bytes.size(), std::size_t{1}});
  return variable;
}

void Linker::read_initial_value(const Declaration& declaration, Variable& variable) {
  Tokens tokens(declaration.initial_value);
  const bool is_list = tokens.take_if("{");
  while (!tokens.at_end() && !(is_list && tokens.take_if("}"))) {
    Element element = tokens.at_number() ? Element{{}, tokens.take_number()} : read_address(tokens);
    std::uint64_t bits = bits_of(element.number, declaration.type);
    const std::size_t offset = variable.initial_bytes.size();
    if (!element.name.empty()) {
      const Function* code = function(*declaration.module, element.name);
      const Declaration* data = this->declaration(*declaration.module, element.name);
      if (declaration.type.size != sizeof bits) tokens.fail("an address is stored in parts");
      if (data != nullptr && data->space != Space::global && data->space != Space::constant)
        tokens.fail("the address is not of global or constant memory");
      if (data != nullptr) {
        variable.references.push_back({offset, &this->variable(*data)});
      } else {
        // A table of virtual functions may name one that nothing defines. A call through it is refused.
        bits += code != nullptr ? pointer_to(*code) : kernel_code::kFunctionPointers;
      }
    }
    variable.initial_bytes.resize(offset + declaration.type.size);
    std::memcpy(&variable.initial_bytes[offset], &bits, declaration.type.size);
    if (!tokens.take_if(",") && !tokens.at_end() && tokens.peek() != "}") tokens.fail("expected ','");
  }
}

// The pointer depends on the name alone where it can, so that a kernel's compiled code can be used again.
std::uint64_t Linker::pointer_to(const Function& function) {
  constexpr std::uint64_t kAlignment = 16;
  constexpr std::uint64_t kCount = std::uint64_t{1} << 40;
  const auto [entry, is_new] = pointers_.try_emplace(&function);
  if (!is_new) return entry->second;
  entry->second = kernel_code::kFunctionPointers +
                  (1 + std::hash<std::string_view>()(function.name) % kCount) * kAlignment;
  while (!pointers_in_use_.insert(entry->second).second) entry->second += kAlignment;
  return entry->second;
}

const std::vector<const Function*>& Linker::functions_named_as_data(const Module& module) {
  if (const auto known = named_as_data_.find(&module); known != named_as_data_.end()) return known->second;
  std::set<std::string_view> names;
  for (const auto& [name, variable] : module.variables) {
    for (Tokens tokens(variable.initial_value); !tokens.at_end(); tokens.take()) {
      if (tokens.at_name()) names.insert(tokens.peek());
    }
  }
  for (const auto& [name, user] : module.functions) {
    for (const Instruction& instruction : Body(user).instructions) {
      if (instruction.opcode == "mov" && instruction.operands.size() == 2)
        names.insert(instruction.operands[1].name);
    }
  }
  std::vector<const Function*>& found = named_as_data_[&module];
  for (const std::string_view name : names) {
    if (const Function* named = function(module, name); named != nullptr && !named->is_kernel)
      found.push_back(named);
  }
  return found;
}

std::vector<const Function*> Linker::pointer_targets(const Module& user) {
  std::vector<const Function*> targets;
  std::set<const Function*> seen;
  for (const auto& module : modules_) {
    if (module.get() != &user && !(module->is_relocatable && user.is_relocatable)) continue;
    for (const Function* target : functions_named_as_data(*module)) {
      if (seen.insert(target).second) targets.push_back(target);
    }
  }
  return targets;
}

}  // namespace softgpu::executor
