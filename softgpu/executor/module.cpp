#include "executor/module.h"

#include <algorithm>

namespace softgpu::executor {
namespace {

// Reads the directives that come before a declared name.
Declaration read_qualifiers(Tokens& tokens) {
  Declaration declaration;
  std::size_t elements = 1;
  while (tokens.at_directive()) {
    if (tokens.take_if(".ptr")) {
      // What follows describes the memory that a parameter points to.
      if (space_named(tokens.peek())) tokens.take();
      if (tokens.take_if(".align")) tokens.take_size();
    } else if (tokens.take_if(".align")) {
      declaration.alignment = tokens.take_size();
    } else if (tokens.peek() == ".v2" || tokens.peek() == ".v4") {
      elements = tokens.take() == ".v2" ? 2 : 4;
    } else if (tokens.take_if(".texref") || tokens.take_if(".surfref") || tokens.take_if(".samplerref")) {
      declaration.space = Space::texture;
      declaration.type = kU64;
    } else if (tokens.take_if(".b128")) {
      declaration.type = kU64;
      elements = 2;
    } else if (const auto space = space_named(tokens.peek())) {
      declaration.space = *space;
      tokens.take();
    } else if (const auto type = type_named(tokens.peek())) {
      declaration.type = *type;
      tokens.take();
    } else {
      tokens.fail("softgpu does not know this part of a declaration");
    }
  }
  constexpr std::size_t kLargestAlignment = 4096;
  declaration.size = declaration.type.size * elements;
  declaration.alignment = std::max(declaration.alignment, declaration.size);
  if (declaration.size == 0) tokens.fail("expected a type");
  if (declaration.alignment > kLargestAlignment) tokens.fail("the alignment is above 4096");
  return declaration;
}

Declaration read_declarator(Tokens& tokens, Declaration declaration) {
  declaration.name = tokens.take_name();
  if (tokens.take_if("<")) {
    declaration.is_family = true;
    tokens.take_size();
    tokens.expect(">");
  }
  while (tokens.take_if("[")) {
    const std::size_t count = tokens.at_number() ? tokens.take_size() : 0;
    if (__builtin_mul_overflow(declaration.size, count, &declaration.size))
      tokens.fail("the array is too large");
    tokens.expect("]");
  }
  return declaration;
}

std::vector<Declaration> read_parameters(Tokens& tokens) {
  std::vector<Declaration> parameters;
  if (!tokens.take_if("(")) return parameters;
  while (!tokens.take_if(")")) {
    parameters.push_back(read_declarator(tokens, read_qualifiers(tokens)));
    tokens.take_if(",");
  }
  return parameters;
}

Linkage read_linkage(Tokens& tokens) {
  if (tokens.take_if(".extern")) return Linkage::external;
  if (tokens.take_if(".visible")) return Linkage::visible;
  return tokens.take_if(".weak") || tokens.take_if(".common") ? Linkage::weak : Linkage::internal;
}

}  // namespace

std::optional<Space> space_named(std::string_view word) {
  if (word == ".reg") return Space::registers;
  if (word == ".param") return Space::parameter;
  if (word == ".local") return Space::local;
  if (word == ".shared" || word == ".shared::cta") return Space::shared;
  if (word == ".global") return Space::global;
  if (word == ".const") return Space::constant;
  return std::nullopt;
}

std::vector<Declaration> read_declarations(Tokens& tokens) {
  const Declaration qualifiers = read_qualifiers(tokens);
  std::vector<Declaration> declarations;
  do {
    declarations.push_back(read_declarator(tokens, qualifiers));
  } while (tokens.take_if(","));
  if (tokens.take_if("=")) {
    declarations.back().initial_value = tokens.take_until(';');
  } else {
    tokens.expect(";");
  }
  return declarations;
}

Function read_signature(Tokens& tokens) {
  Function function;
  function.results = read_parameters(tokens);
  function.name = tokens.take_name();
  function.parameters = read_parameters(tokens);
  return function;
}

Module::Module(std::string ptx, bool relocatable) : is_relocatable(relocatable), text_(std::move(ptx)) {
  Tokens tokens({text_});
  if (tokens.peek() != ".version") tokens.fail("expected '.version'");
  while (!tokens.at_end()) read_statement(tokens);
}

void Module::read_statement(Tokens& tokens) {
  if (tokens.take_if(".version")) {
    tokens.take();
  } else if (tokens.take_if(".target")) {
    do {
      tokens.take_name();
    } while (tokens.take_if(","));
  } else if (tokens.take_if(".address_size")) {
    tokens.expect("64");
  } else if (tokens.peek() == ".file") {
    read_file_name(tokens);
  } else if (tokens.take_if(".section")) {
    tokens.take();
    tokens.expect("{");
    tokens.take_until('}');
  } else if (tokens.take_if(".pragma")) {
    tokens.take_until(';');
  } else if (tokens.take_if(".alias")) {
    const std::string_view alias = tokens.take_name();
    tokens.expect(",");
    aliases[alias] = tokens.take_name();
    tokens.expect(";");
  } else if (const Linkage linkage = read_linkage(tokens);
             tokens.peek() == ".func" || tokens.peek() == ".entry") {
    read_function(tokens, linkage);
  } else {
    for (Declaration& variable : read_declarations(tokens)) {
      variable.module = this;
      variable.linkage = linkage;
      if (linkage != Linkage::external || variable.space == Space::shared)
        variables[variable.name] = variable;
    }
  }
}

void Module::read_function(Tokens& tokens, Linkage linkage) {
  const bool is_kernel = tokens.take() == ".entry";
  Function function = read_signature(tokens);
  function.module = this;
  function.linkage = linkage;
  function.is_kernel = is_kernel;
  while (tokens.at_directive()) {
    const std::string_view directive = tokens.take();
    if (directive == ".pragma") tokens.take_until(';');
    std::size_t product = 1;
    while (tokens.at_number()) {
      product *= tokens.take_size();
      tokens.take_if(",");
    }
    if (directive == ".maxntid" || directive == ".reqntid")
      function.most_threads = static_cast<unsigned>(product);
  }
  if (tokens.take_if(";")) return;
  tokens.expect("{");
  function.body = tokens.take_until('}');
  functions[function.name] = std::move(function);
}

// The name may come in two parts, of which the first is a folder.
void Module::read_file_name(Tokens& tokens) {
  tokens.expect(".file");
  std::string& name = files[tokens.take_size()];
  while (!tokens.at_end() && tokens.peek().front() == '"') {
    const std::string_view quoted = tokens.take();
    name = quoted.substr(1, quoted.size() - 2);
  }
  while (tokens.take_if(",")) tokens.take();
}

}  // namespace softgpu::executor
