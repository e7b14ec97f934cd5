#pragma once

#include "harness/data_files/data_files.h"
#include "harness/launch/transcript.h"

namespace gamut {

struct PrintedError {
  Failure failure;
  std::string shape;
  int phase;
};

// Returns each message of `output` that has an error line. A message is a line with those that continue it,
// or a banner of Open MPI's.
std::vector<PrintedError> printed_errors(const std::vector<OutputLine>& output, const DataFiles& data);

}  // namespace gamut
