#pragma once

#include "harness/model/results.h"

namespace gamut {

enum class EarlierResults { discard, keep_if_unchanged };

// Gives each job a folder, and empties it unless all that its results rest on is as it was. Announces how
// many results it dropped for a change, and why.
void prepare_job_folders(const Plan& plan, const fs::path& out, EarlierResults earlier,
                         const Secrets& secrets);

// Announces and returns how many results will stand without being run again. `tests_to_run` are CTest's
// numbers of the jobs that will run.
std::size_t announce_kept_results(const Plan& plan, const fs::path& out, const JobIndexes& jobs_to_run);

// The stamp is of the file's bytes, since a package manager or `cp -p` may keep its size and date. It is ""
// for a file that cannot be read.
std::string content_stamp(const fs::path& file);

Stamps read_stamps(const fs::path& job_folder);
// A file whose path holds a secret cannot be found again, so it counts as gone.
void append_stamps(const fs::path& job_folder, const Stamps& stamps, const Secrets& secrets);

}  // namespace gamut
