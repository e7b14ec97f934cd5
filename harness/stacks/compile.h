#pragma once

#include "harness/stacks/stack.h"

namespace gamut {

struct BuiltSuite {
  fs::path binary;
  std::string libmpi;
  std::optional<OptionalLibrary> library{};

  bool lacks_named_library() const { return library && library->is_named && !library->problem.empty(); }
};

// In a folder of prebuilt suites, this file names their libmpi, relative to the stack's prefix.
constexpr const char* kLibmpiFile = "libmpi.txt";

std::map<std::string, BuiltSuite> build_suites(Strings suites, const Stack& stack, const StackSpec& spec,
                                               const DataFiles& data, const Installation& installation,
                                               unsigned parallel_jobs);

}  // namespace gamut
