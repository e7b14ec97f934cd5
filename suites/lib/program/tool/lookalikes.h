// A written case is C++, and cannot be shrunk. So the search for its reproducer starts from programs that do
// what the case's name and calls say.
#pragma once

#include "suites/lib/program/program.h"

namespace gamut::program {

struct WrittenCase {
  std::string name;
  Names calls;
  Memory from = Memory::host;
  Memory to = Memory::host;
  int ranks = 2;
  long count = 0;  // The case failed with this count, unless it is 0.
};

// Each program has one operation, and the plainest come first. There are none if no call is one of a
// program's.
std::vector<Program> lookalikes_of(const WrittenCase& written);

}  // namespace gamut::program
