// Finds what a name in a module stands for, which may be defined in another relocatable module.
#pragma once

#include <memory>
#include <set>

#include "executor/body.h"
#include "executor/executor.h"

namespace softgpu::executor {

// Its functions throw NotModelled for PTX that they cannot read.
class Linker {
 public:
  Module& load(std::string ptx, bool is_relocatable);

  // These two return null if nothing defines the name.
  const Function* function(const Module& user, std::string_view name) const;
  const Declaration* declaration(const Module& user, std::string_view name) const;

  const Variable& variable(const Declaration& declaration);

  // Returns the value of a pointer to the function. No memory is at that address.
  std::uint64_t pointer_to(const Function& function);
  // Returns the functions to which code in this module can have a pointer.
  std::vector<const Function*> pointer_targets(const Module& user);

 private:
  template <typename Definition>
  using Names = std::map<std::string_view, const Definition*>;

  void read_initial_value(const Declaration& declaration, Variable& variable);
  const std::vector<const Function*>& functions_named_as_data(const Module& module);

  std::vector<std::unique_ptr<Module>> modules_;
  Names<Function> exported_functions_;
  Names<Declaration> exported_variables_;
  std::map<const Declaration*, Variable> variables_;
  std::map<const Function*, std::uint64_t> pointers_;
  std::set<std::uint64_t> pointers_in_use_;
  std::map<const Module*, std::vector<const Function*>> named_as_data_;
};

}  // namespace softgpu::executor
