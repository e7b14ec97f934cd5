// Runs a script on one rank.
#pragma once

#include "suites/generated/buffers.h"
#include "suites/lib/program/script.h"
#include "suites/support/case.h"

namespace gamut {

// Returns what to add to the text of a failure in this operation.
using FailureNote = std::function<std::string(const program::Operation&)>;

// The program's ranks are those of the case. This call is collective. It returns whether this rank's checks
// have passed.
bool run_program(Case& c, const program::Program& program, EarlyMemory& early, const FailureNote& note);

}  // namespace gamut
