#pragma once

#include "harness/stacks/compile.h"

namespace gamut {

struct CaseChoice {
  Strings filters;  // none means all
  std::string level;
};

// Suites that are built and have listed their cases, or the reason why that failed.
struct Prepared {
  std::optional<Stack> stack;  // none for the driver suite
  std::map<std::string, BuiltSuite> built;
  std::map<std::string, std::vector<PlannedCase>> cases;  // those that match the filters, if there are any
  std::string failure;
  Strings deeper_cases;  // that the filters match, but the level leaves out

  Strings case_names() const;
};

// Throws AbsentStack.
Prepared prepare_stack(const StackSpec& spec, Strings suites, const CaseChoice& choice,
                       const Knowledge& knowledge, const Installation& installation, unsigned parallel_jobs);

Prepared prepare_driver_suite(const CaseChoice& choice, const Installation& installation);

}  // namespace gamut
