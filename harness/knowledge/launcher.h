// How one launcher starts ranks. harness/data/launchers.toml explains each field.
#pragma once

#include "harness/support/toml_table.h"

namespace gamut {

struct Launcher {
  std::string name;
  std::string program;  // "" for the stack's own
  std::optional<Regex> recognized_by;
  Strings arguments;
  Strings one_node;
  Strings across_nodes;
  Strings gpu_arguments;
  Strings pass_variable;
  Environment environment;
  std::string rank_variable;
  std::string local_rank_variable;
  std::string allocation_variable;
  Strings cancel;
  Strings list_nodes;
  Strings has_ended;
  Strings on_nodes;
  Strings submit;

  bool is_batch() const { return !allocation_variable.empty(); }
  bool has_allocation() const { return is_batch() && !variable(allocation_variable).empty(); }
};

// The file's `[[launcher]]` entries, followed by those that are `known`, which they may be `like`.
std::vector<Launcher> with_launchers_of(const TomlTable& root, const fs::path& folder,
                                        const std::vector<Launcher>& known);

Strings names_of(const std::vector<Launcher>& launchers);

}  // namespace gamut
