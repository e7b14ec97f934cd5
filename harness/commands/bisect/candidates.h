#pragma once

#include "harness/commands/bisect/tester.h"

namespace gamut {

Candidate with_package(StackSpec stack, const std::string& package, const std::string& version);
Candidate with_module(StackSpec stack, const std::string& module);
Candidate with_prefix(StackSpec stack, const std::string& part, const fs::path& prefix);

}  // namespace gamut
