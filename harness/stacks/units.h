// Most of the time that a suite takes to compile goes to GoogleTest's headers and to the standard library's
// templates, which all suites have in common. So several suites are compiled as one unit, and the linker is
// told which of them a program is.
#pragma once

#include "harness/support/files.h"

namespace gamut {

struct SourceFolder {
  fs::path folder;
  Strings files;
  std::string digest;  // It changes with anything in the folder that could change the compiled code.
  // An optional library's code calls into this suite, which can therefore not move to another namespace.
  bool keeps_namespace = false;
};

// Only the last suite of a unit may keep its namespace.
using Unit = std::vector<SourceFolder>;

// Shares the suites out, so that `cores` compilers end at about the same time. One of them compiles `besides`
// too.
std::vector<Unit> units_of(std::vector<SourceFolder> suites, const SourceFolder& besides, unsigned cores);

// `root` is the folder from which the suites name their headers.
std::string source_of(const SourceFolder& folder, const fs::path& root);
std::string source_of(const Unit& unit, const fs::path& root);

// With this flag, a program that is linked with the suite's unit runs the suite's cases.
std::string flag_that_selects(const SourceFolder& suite);

}  // namespace gamut
