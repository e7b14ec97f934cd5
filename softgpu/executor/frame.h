// Gives C++ names and places to the registers, parameters and local variables of one function. The functions
// that return a string return a piece of C++, and throw NotModelled for an operand that makes no sense.
#pragma once

#include "executor/translation.h"

namespace softgpu::executor {

enum class Use { read, write };

class Frame {
 public:
  Frame(KernelTranslator& kernel, const Function& function, const Body& body);

  KernelTranslator& kernel() const { return kernel_; }
  const Function& function() const { return function_; }

  std::string signature();
  // This declares what the statements have used, so it is asked for last.
  std::string prologue();
  std::string return_statement();
  // A called function's local memory starts here.
  std::string end_of_locals() const { return "local + " + std::to_string(local_bytes_); }

  std::string read(const Instruction& instruction, const Operand& operand, Type type);
  std::string write(const Instruction& instruction, const Operand& operand, Type type,
                    const std::string& value);
  bool is_ever_read(const Instruction& instruction, const Operand& operand) const;
  // Returns a checked `u8*` for `size` bytes at an address operand.
  std::string pointer(const Instruction& instruction, const Operand& address, Space space, std::size_t size,
                      Use use);
  std::string generic_pointer(const Instruction& instruction, const std::string& address, std::size_t size,
                              Use use);

  // These two are for the `.param` variables in which a call passes its arguments and its result.
  std::size_t argument_size(const Instruction& call, const Operand& argument) const;
  std::string argument(const Instruction& call, const Operand& argument);

  std::string site(const Instruction& instruction, std::size_t size = 0, Use use = Use::read);
  std::string refusing_site(const Instruction& instruction, const std::string& not_modelled);

 private:
  // The registers of a family share a declaration.
  using Register = std::pair<const Declaration*, std::string_view>;
  struct KnownAddress {
    const Declaration* variable;
    std::uint64_t offset;
  };

  void count_uses(const Instruction& instruction);
  void track_address(const Instruction& instruction);
  void place_in_local_memory(const Declaration& variable);
  std::optional<KnownAddress> known_address(const Instruction& instruction, const Operand& operand) const;
  std::string name_of(const Declaration& declaration, std::string_view name);
  std::string bytes_of(const Declaration& variable);
  std::string address_of(const Instruction& instruction, const Operand& operand);
  std::string place_of(const Instruction& instruction) const;

  KernelTranslator& kernel_;
  const Function& function_;
  const Scope& outermost_;
  std::map<Register, std::size_t> numbers_;
  std::map<Register, int> times_written_;
  std::set<Register> read_;
  std::map<Register, KnownAddress> known_addresses_;
  std::map<const Declaration*, std::size_t> local_offsets_;
  std::size_t local_bytes_ = 0;
  std::size_t local_alignment_ = 16;
};

// Returns the C++ type of a parameter or a result.
inline std::string bytes_type(std::size_t size) {
  return "Bytes<" + std::to_string(size) + ">";
}

}  // namespace softgpu::executor
