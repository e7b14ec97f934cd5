// One kernel, with all that it calls, as C++ source. No name from the PTX gets into that source.
#pragma once

#include "executor/linker.h"

namespace softgpu::executor {

// Describes a site of prelude/thread.h.
struct Site {
  std::string place;  // It is `file:line`, or empty if the code was compiled without -g.
  std::size_t size = 0;
  bool writes = false;
  std::string not_modelled;
};

struct Translation {
  std::string source;  // It comes after the prelude, and defines the Entry `softgpu_entry`.
  std::vector<Site> sites;
  std::vector<const Variable*> variables;
  Kernel::Needs needs;
  std::size_t static_shared_end = 0;
  std::size_t dynamic_shared_offset = 0;
  std::optional<std::size_t> reserved_shared_offset;
};

// The driver keeps this much of each block's shared memory for cooperative groups.
constexpr std::size_t kReservedSharedBytes = 1024;

constexpr std::size_t aligned(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

// Holds what the functions of one kernel share while they are translated.
class KernelTranslator {
 public:
  KernelTranslator(Linker& linker, const Function& kernel);

  // Throws NotModelled.
  Translation translate();

  Linker& linker() const { return linker_; }
  const Function& kernel() const { return kernel_; }
  std::size_t parameter_offset(std::string_view name) const;

  // Each of these returns a piece of C++.
  std::string add_site(Site site);
  std::string function_name(const Function& function);
  std::string variable_address(const Declaration& variable);
  std::string shared_offset(const Declaration& variable);
  std::string reserved_shared_offset();

  void note_waiting() { result_.needs.can_wait = true; }
  void add_local_bytes(std::size_t bytes) { result_.needs.local_bytes += bytes; }

 private:
  std::size_t take_shared(std::size_t size, std::size_t alignment);

  Linker& linker_;
  const Function& kernel_;
  Translation result_;
  std::vector<const Function*> functions_;
  std::map<const Function*, std::size_t> function_numbers_;
  std::map<const Variable*, std::size_t> variable_numbers_;
  std::map<const Declaration*, std::size_t> shared_offsets_;
  std::size_t shared_end_ = 0;
};

}  // namespace softgpu::executor
