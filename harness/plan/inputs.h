#pragma once

#include "harness/matrix/matrix.h"

namespace gamut {

// What the command line narrows a matrix to, and how the matrix is worked through.
struct PlanOptions {
  Strings filters;  // With no filter, all cases are chosen.
  Strings transports;
  std::vector<Sweep> sweeps;
  Strings settings;  // A sweep tries only the settings that match these globs, if there are any.
  std::size_t most_ranks = 4;
  bool needs_cases = true;  // A stack with no chosen case is left out.
  bool strict = false;
  bool is_verbose = false;
  bool is_survey =
      false;  // A survey tries each transport under one launcher, and each launcher with one transport.
  unsigned parallel_jobs = 1;
};

// All that a plan is made from.
struct PlanInputs {
  const Matrix& matrix;
  const PlanOptions& options;
  const DataFiles& data;
  const Installation& installation;
};

}  // namespace gamut
