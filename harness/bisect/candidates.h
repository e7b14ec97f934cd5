// Putting one release, build or set of settings into a stack, and holding the rest fixed.
#pragma once

#include "harness/bisect/tester.h"

namespace gamut {

Candidate with_package(StackSpec stack, const std::string& package, const std::string& version);
// In place of the stack's module of that name, if it has one.
Candidate with_module(StackSpec stack, const std::string& module);
Candidate with_prefix(StackSpec stack, const std::string& part, const fs::path& prefix);

}  // namespace gamut
