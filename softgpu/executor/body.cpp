#include "executor/body.h"

#include <algorithm>

namespace softgpu::executor {
namespace {

constexpr std::size_t kDeepestScope = 256;

Operand read_term(Tokens& tokens) {
  Operand operand;
  operand.is_negated = tokens.take_if("!");
  if (tokens.at_number()) {
    operand.form = Operand::Form::number;
    operand.number = tokens.take_number();
  } else if (tokens.take_if("WARP_SZ")) {
    operand.form = Operand::Form::number;
    operand.number.bits = 32;
  } else {
    operand.name = tokens.take_name();
    if (tokens.at_directive()) operand.component = tokens.take();
  }
  while (tokens.take_if("+") || tokens.peek() == "-") operand.number.bits += tokens.take_number().bits;
  return operand;
}

Operand read_operand(Tokens& tokens) {
  if (tokens.take_if("[")) {
    Operand address = read_term(tokens);
    address.form = Operand::Form::address;
    tokens.expect("]");
    return address;
  }
  Operand list;
  list.form = Operand::Form::list;
  if (tokens.peek() == "{" || tokens.peek() == "(") {
    const char* end = tokens.take() == "{" ? "}" : ")";
    while (!tokens.take_if(end)) {
      list.elements.push_back(read_term(tokens));
      tokens.take_if(",");
    }
    return list;
  }
  Operand first = read_term(tokens);
  if (!tokens.take_if("|")) return first;
  list.elements = {first, read_term(tokens)};
  return list;
}

Instruction read_instruction(Tokens& tokens) {
  Instruction instruction;
  if (tokens.take_if("@")) instruction.guard = read_term(tokens);
  instruction.spelling = instruction.opcode = tokens.take_name();
  while (tokens.at_directive()) {
    const std::string_view word = tokens.take();
    const char* start = instruction.opcode.data();
    instruction.spelling = {start, static_cast<std::size_t>(word.data() + word.size() - start)};
    if (const auto type = type_named(word)) {
      instruction.types.push_back(*type);
    } else {
      instruction.modifiers.push_back(word);
    }
  }
  Tokens operands(tokens.take_until(';'));
  try {
    while (!operands.at_end()) {
      instruction.operands.push_back(read_operand(operands));
      if (!operands.at_end()) operands.expect(",");
    }
  } catch (const NotModelled&) {
    instruction.is_readable = false;
  }
  return instruction;
}

bool at_label(Tokens tokens) {
  if (!tokens.at_name()) return false;
  tokens.take();
  return tokens.peek() == ":";
}

template <typename Value>
const Value* find_outwards(const Scope* scope, std::map<std::string_view, Value> Scope::*names,
                           std::string_view name) {
  for (; scope != nullptr; scope = scope->outer) {
    if (const auto found = (scope->*names).find(name); found != (scope->*names).end()) return &found->second;
  }
  return nullptr;
}

}  // namespace

const Declaration* Scope::find(std::string_view name) const {
  if (const Declaration* single = find_outwards(this, &Scope::declarations, name)) return single;
  const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return family != name ? find_outwards(this, &Scope::families, family) : nullptr;
}

std::size_t Scope::find_label(std::string_view name) const {
  if (const std::size_t* label = find_outwards(this, &Scope::labels, name)) return *label;
  throw NotModelled("a branch to the unknown label " + std::string(name));
}

const std::vector<std::string_view>& Scope::find_branch_targets(std::string_view name) const {
  if (const auto* targets = find_outwards(this, &Scope::branch_targets, name)) return *targets;
  throw NotModelled("a branch through the unknown table " + std::string(name));
}

bool Instruction::has(std::string_view modifier) const {
  return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

Type Instruction::type(std::size_t index) const {
  if (index >= types.size()) refuse();
  return types[index];
}

const Operand& Instruction::operand(std::size_t index) const {
  if (index >= operands.size()) refuse();
  return operands[index];
}

void Instruction::allow_only(std::string_view known) const {
  const std::string list = std::string(known) + ".";
  for (const std::string_view modifier : modifiers) {
    if (list.find(std::string(modifier) + ".") == std::string::npos) refuse();
  }
}

void Instruction::refuse() const {
  const std::string_view name = spelling.substr(0, spelling.find('.'));
  std::string feature = "the instruction ";
  if (name == "mma" || name == "wmma" || name == "ldmatrix") feature = "tensor cores, in " + feature;
  if (name == "tex" || name == "tld4" || name == "suld" || name == "sust")
    feature = "textures, in " + feature;
  throw NotModelled(feature + std::string(spelling));
}

Body::Body(const Function& function) {
  std::vector<Scope*> open{&scopes.emplace_back()};
  for (const auto* list : {&function.results, &function.parameters}) {
    for (const Declaration& parameter : *list) open.back()->declarations[parameter.name] = parameter;
  }
  SourceLine source;
  for (Tokens tokens(function.body); !tokens.at_end();) {
    if (tokens.take_if(";")) continue;
    if (tokens.take_if("{")) {
      if (open.size() == kDeepestScope) tokens.fail("braces are nested more than 256 deep");
      scopes.emplace_back().outer = open.back();
      open.push_back(&scopes.back());
    } else if (open.size() > 1 && tokens.take_if("}")) {
      open.pop_back();
    } else if (tokens.at_directive()) {
      read_directive(tokens, *open.back(), source);
    } else if (at_label(tokens)) {
      read_label(tokens, *open.back());
    } else {
      Instruction& instruction = instructions.emplace_back(read_instruction(tokens));
      instruction.scope = open.back();
      instruction.source = source;
    }
  }
}

void Body::read_directive(Tokens& tokens, Scope& scope, SourceLine& source) {
  if (tokens.take_if(".loc")) {
    source.file = tokens.take_size();
    source.line = tokens.take_size();
    tokens.skip_line();
  } else if (tokens.take_if(".pragma")) {
    tokens.take_until(';');
  } else {
    for (const Declaration& declaration : read_declarations(tokens)) {
      if (!declaration.initial_value.characters.empty()) tokens.fail("a variable of a function has a value");
      (declaration.is_family ? scope.families : scope.declarations)[declaration.name] = declaration;
    }
  }
}

void Body::read_label(Tokens& tokens, Scope& scope) {
  const std::string_view label = tokens.take();
  tokens.expect(":");
  if (tokens.take_if(".callprototype") || tokens.take_if(".calltargets")) {
    tokens.take_until(';');  // The call's own arguments say as much.
  } else if (tokens.take_if(".branchtargets")) {
    do {
      scope.branch_targets[label].push_back(tokens.take_name());
    } while (tokens.take_if(","));
  } else {
    scope.labels[label] = instructions.size();
  }
}

}  // namespace softgpu::executor
