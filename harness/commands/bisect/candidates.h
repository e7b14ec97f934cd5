#pragma once

#include "harness/matrix/matrix.h"

namespace gamut {

// A candidate is the stack at one point of the search, with what proves that this point is what ran.
struct Candidate {
  StackSpec stack;
  fs::path prefix{};      // The varied part has to come from this prefix.
  std::string package{};  // Or else it is this package of conda-forge.
  std::string version{};
};

Candidate with_package(StackSpec stack, const std::string& package, const std::string& version);
Candidate with_module(StackSpec stack, const std::string& module);
Candidate with_prefix(StackSpec stack, const std::string& part, const fs::path& prefix);

}  // namespace gamut
