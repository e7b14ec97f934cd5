#pragma once

#include "harness/support/named_enum.h"

namespace gamut {

// Where the ranks of a launch are, relative to each other.
enum class Placement { same_gpu, same_node, isolated, cross_node };
constexpr auto enum_names(Placement /*unused*/) {
  return std::array{"same-gpu", "same-node", "isolated", "cross-node"};
}

// An error that softgpu injects.
enum class Fault { none, out_of_memory, no_ipc, no_peer_access };
constexpr auto enum_names(Fault /*unused*/) {
  return std::array{"none", "out-of-memory", "no-ipc", "no-peer-access"};
}

// Each level includes the cases of the levels before it.
enum class Level { smoke, standard, full };
constexpr auto enum_names(Level /*unused*/) {
  return std::array{"smoke", "standard", "full"};
}

// These are the kinds of memory that users can name.
inline Strings memory_kinds() {
  return {"host", "pinned", "managed", "device", "async", "pool", "vmm"};
}

// Tables have a column for each kind of memory, and one for cases that move data between two kinds.
inline Strings memory_columns() {
  Strings columns = memory_kinds();
  columns.emplace_back("two kinds");
  return columns;
}

inline std::string memory_column(const Strings& memory) {
  if (memory.size() != 2) return "";
  return memory[0] == memory[1] ? memory[0] : "two kinds";
}

}  // namespace gamut
