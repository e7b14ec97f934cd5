// The instructions of one function, and the names that they use.
#pragma once

#include <deque>

#include "executor/module.h"

namespace softgpu::executor {

struct Operand {
  // An address is `[name + number]`. A list is `{a, b}`, `(a, b)` or `a|b`.
  enum class Form { name, number, address, list };

  Form form = Form::name;
  std::string_view name;
  std::string_view component;  // In `%tid.x`, this is ".x".
  Number number;               // For a name or an address, this is an offset.
  bool is_negated = false;
  std::vector<Operand> elements;
};

struct SourceLine {
  std::size_t file = 0;
  std::size_t line = 0;  // It is 0 if the code was compiled without -g.
};

// A pair of braces. Inline assembly and calls declare their own names in one.
struct Scope {
  const Scope* outer = nullptr;
  std::map<std::string_view, Declaration> declarations;
  std::map<std::string_view, Declaration> families;
  std::map<std::string_view, std::size_t> labels;  // Each label has the number of the next instruction.
  std::map<std::string_view, std::vector<std::string_view>> branch_targets;

  const Declaration* find(std::string_view name) const;
  std::size_t find_label(std::string_view name) const;
  const std::vector<std::string_view>& find_branch_targets(std::string_view name) const;
};

struct Instruction {
  std::string_view opcode;
  std::vector<std::string_view> modifiers;  // Each has its dot. The types are not among them.
  std::vector<Type> types;
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  std::string_view spelling;  // This is the opcode with all its modifiers and types.
  bool is_readable = true;
  const Scope* scope = nullptr;
  SourceLine source;

  bool has(std::string_view modifier) const;
  // These two throw NotModelled if there is no such one.
  Type type(std::size_t index = 0) const;
  const Operand& operand(std::size_t index) const;
  // Throws NotModelled unless each modifier is in this list, which looks like ".rn.ftz".
  void allow_only(std::string_view known) const;
  [[noreturn]] void refuse() const;
};

class Body {
 public:
  // Throws NotModelled. An unknown instruction is no error until a thread executes it.
  explicit Body(const Function& function);

  std::deque<Scope> scopes;  // The first one also has the function's parameters.
  std::vector<Instruction> instructions;

 private:
  void read_directive(Tokens& tokens, Scope& scope, SourceLine& source);
  void read_label(Tokens& tokens, Scope& scope);
};

}  // namespace softgpu::executor
