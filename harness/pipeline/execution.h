#pragma once

#include "harness/pipeline/selection.h"
#include "harness/record/collect.h"
#include "harness/record/kept_results.h"

namespace gamut {

Results record(const Plan& plan, const fs::path& out, const Context& context,
               Unstarted unstarted = Unstarted::missing);
Results record_saved_plan(const fs::path& out, const Context& context,
                          Unstarted unstarted = Unstarted::missing);

// Writes what the workers and CTest read. The records are written now too, in case the run is killed.
Results lay_out(const Plan& plan, const fs::path& out, EarlierResults earlier, const Context& context);

// With one core, the launches run strictly one after another. In a round of a soak, the jobs have run before,
// and their cases run again.
void execute(const JobIndexes& jobs, const Plan& plan, const fs::path& out, std::size_t cores,
             const Context& context, SoakRound round = {});

}  // namespace gamut
