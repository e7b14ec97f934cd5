// From a plan to its journals.
#pragma once

#include "harness/cli/selection.h"
#include "harness/plan/kept_results.h"
#include "harness/plan/plan_file.h"
#include "harness/record/results.h"

namespace gamut {

// Collects the journals, and writes the records.
Results record(const Plan& plan, const fs::path& out, const Context& context,
               Unstarted unstarted = Unstarted::missing);
// The same, for the plan that has been laid out in `out`.
Results record_saved_plan(const fs::path& out, const Context& context,
                          Unstarted unstarted = Unstarted::missing);

// The value that the workers need in the variable kPlanSecrets.
std::string secrets_for_workers(Plan plan);

// Writes what the workers and CTest read. It also records at once, in case nothing lives to record later.
Results lay_out(const Plan& plan, const fs::path& out, EarlierResults earlier, const Context& context);

// Runs the jobs of a plan that has been laid out. `tests` are their numbers, from 1.
void execute(const Strings& tests, const Plan& plan, const fs::path& out, std::size_t at_once,
             const Context& context);

}  // namespace gamut
