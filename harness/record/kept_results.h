#pragma once

#include "harness/model/plan.h"

namespace gamut {

enum class EarlierResults { discard, keep_if_unchanged };

// Gives each job a folder, and empties it unless all that its results rest on is as it was. Announces how
// many results it dropped for a change, and why.
void prepare_job_folders(const Plan& plan, const fs::path& out, EarlierResults earlier,
                         const Secrets& secrets);

// Announces and returns how many results will stand without being run again. `tests_to_run` are CTest's
// numbers of the jobs that will run.
std::size_t announce_kept_results(const Plan& plan, const fs::path& out, const Strings& tests_to_run);

}  // namespace gamut
