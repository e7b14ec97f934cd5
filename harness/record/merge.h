#pragma once

#include "harness/record/stored.h"

namespace gamut {

// Says which shards are missing from these runs, or returns "". Runs that are not shards do not count.
std::string missing_shards(const std::vector<StoredRun>& runs);

// Makes one run of several, with its logs named relative to `out`. Of two results of one case, the worse
// stands. Throws InputError if a configuration's stack differs between the runs.
// The cases are left to the loader of the result.
StoredRun merged_runs(std::vector<StoredRun> runs, const fs::path& out);

}  // namespace gamut
