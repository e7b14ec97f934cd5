// A module of PTX: its variables and functions. A module can hold thousands of kernels, so function bodies
// and initial values stay text until a kernel needs them.
#pragma once

#include <map>
#include <vector>

#include "executor/tokens.h"
#include "executor/type.h"

namespace softgpu::executor {

class Module;

enum class Space { generic, registers, parameter, local, shared, global, constant, texture };
enum class Linkage { internal, external, weak, visible };

struct Declaration {
  Module* module = nullptr;
  std::string_view name;
  Linkage linkage = Linkage::internal;
  Space space = Space::generic;
  Type type;
  std::size_t size = 0;
  std::size_t alignment = 1;
  bool is_family = false;  // The declaration `%r<9>` stands for %r0 to %r8.
  Text initial_value;
};

struct Function {
  Module* module = nullptr;
  std::string_view name;
  Linkage linkage = Linkage::internal;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::optional<unsigned> most_threads;
  Text body;
};

std::optional<Space> space_named(std::string_view word);
// Reads a statement such as `.reg .b32 a, b;`.
std::vector<Declaration> read_declarations(Tokens& tokens);
// Reads `(results) name (parameters)`, in which either list may be missing.
Function read_signature(Tokens& tokens);

class Module {
 public:
  // Throws NotModelled.
  Module(std::string ptx, bool relocatable);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const bool is_relocatable;
  // These two hold what the module defines. Dynamic shared memory counts as defined.
  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Declaration> variables;
  std::map<std::string_view, std::string_view> aliases;
  std::map<std::size_t, std::string> files;

 private:
  void read_statement(Tokens& tokens);
  void read_function(Tokens& tokens, Linkage linkage);
  void read_file_name(Tokens& tokens);

  const std::string text_;
};

}  // namespace softgpu::executor
