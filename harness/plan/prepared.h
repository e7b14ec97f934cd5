#pragma once

#include "harness/stacks/compile.h"

namespace gamut {

struct CaseChoice {
  Strings filters;  // none means all
  std::string level;
  std::vector<Word> excludes{};

  // The level of a run that leaves nothing out. A smoke run is a standard one that was cut down.
  std::string whole_level() const { return level == kFull ? kFull : kStandard; }
};

// Suites that are built and have listed their cases, or the reason why that failed.
struct Prepared {
  std::optional<Stack> stack;  // none for the driver suite
  std::map<std::string, BuiltSuite> built;
  std::map<std::string, std::vector<PlannedCase>> cases;  // those that are to run
  std::string failure;
  Strings deeper_cases;    // that the filters match, but the level leaves out
  Strings excluded_cases;  // that would run, but for an exclude
  Strings listed_cases;    // all, of any level
  // For each suite that has listed its cases, those of the whole level that are not to run.
  std::map<std::string, std::vector<PlannedCase>> unchosen;
  CaseChoice choice;
  Strings packages;

  Strings case_names() const;
  // Excluded cases count, so that a stack stays in the results when all of its cases are excluded.
  bool has_chosen_any() const { return !case_names().empty() || !excluded_cases.empty(); }
};

// The stack's own `exclude` is added to the choice. Throws AbsentStack.
Prepared prepare_stack(const StackSpec& spec, Strings suites, const CaseChoice& choice,
                       const Knowledge& knowledge, const Installation& installation, unsigned parallel_jobs);

Prepared prepare_driver_suite(const CaseChoice& choice, const Installation& installation);

}  // namespace gamut
