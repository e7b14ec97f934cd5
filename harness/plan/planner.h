#pragma once

#include "harness/matrix/matrix.h"

namespace gamut {

// What the command line narrows a matrix to, and how it is worked through.
struct PlanOptions {
  Strings filters;  // on case names; none means all
  Strings transports;
  std::size_t most_ranks = 4;
  bool needs_cases = true;  // without any, a stack is left out
  bool strict = false;
  bool is_verbose = false;
  bool is_survey = false;  // each transport under one launcher, and each launcher at hand with one transport
  unsigned parallel_jobs = 1;
};

// Installs, builds and probes each stack. One that is broken gives blocked configurations, not an exception.
Plan make_plan(const Matrix& matrix, const PlanOptions& options, const Knowledge& knowledge,
               const Installation& installation);

}  // namespace gamut
