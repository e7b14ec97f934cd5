// The acceptance file: what must hold of a site. docs/acceptance.md describes each key.
#pragma once

#include <optional>

#include "harness/support/files.h"

namespace gamut {

constexpr const char* kIpcAbility = "ipc";

struct Requirement {
  std::string name;
  Strings configurations;  // globs; none for all
  Strings placements;
  Strings abilities;
  Strings cases;
  Strings exclude;
  std::optional<unsigned> nodes;
  std::optional<std::string> memory;  // that the limits are for
  std::optional<double> most_latency_us;
  std::optional<double> least_bandwidth_mb_s;

  bool has_limit() const { return most_latency_us || least_bandwidth_mb_s; }
};

// Throws InputError.
std::vector<Requirement> read_acceptance(const fs::path& file);

}  // namespace gamut
