// The acceptance file: what must hold of a site. docs/acceptance.md describes each key.
#pragma once

#include "harness/record/results.h"

namespace gamut {

struct Requirement {
  std::string name;
  Strings configurations;  // globs; none for all
  Strings placements;
  Strings abilities;
  Strings cases;
  std::optional<unsigned> nodes;
  std::string memory;  // that the limits are for
  std::optional<double> most_latency_us;
  std::optional<double> least_bandwidth_mb_s;
};

// Throws InputError.
std::vector<Requirement> read_acceptance(const fs::path& file);

std::vector<Judgement> judge_acceptance(const std::vector<Requirement>& requirements, const Results& results);

}  // namespace gamut
