// Shrinking offers programs that are simpler than a failing one. The caller runs them in their order, and
// goes on from the first that still fails. A program that passes costs a millisecond, and one that fails may
// cost a launch, so the simplest come first.
#pragma once

#include <optional>

#include "suites/lib/program/program.h"

namespace gamut::program {

enum class ShrinkStep { operations, features, ranks, count, types };
inline Names names(ShrinkStep /*unused*/) {
  return {"operations", "features", "ranks", "count", "types"};
}

// All results are valid.
std::vector<Program> simpler_programs(const Program& program, ShrinkStep step);

// Returns the parts of a program that may have its failure, the likeliest first.
std::vector<Program> suspect_parts(const Program& whole, const std::optional<Operation>& failed);

}  // namespace gamut::program
