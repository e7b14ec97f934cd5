#pragma once

#include "harness/judge/failure.h"
#include "harness/knowledge/knowledge.h"
#include "harness/launch/transcript.h"

namespace gamut {

struct PrintedError {
  Failure failure;
  std::string shape;  // of its first error line
  int phase;          // in which that line arrived
};

// One for each message in `output` that has an error line. A message is a line with those that continue it,
// or a banner of Open MPI's.
std::vector<PrintedError> printed_errors(const std::vector<OutputLine>& output, const Knowledge& knowledge);

}  // namespace gamut
