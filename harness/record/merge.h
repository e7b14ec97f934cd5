#pragma once

#include "harness/record/stored.h"

namespace gamut {

// What is wrong with these as all the shards of one run, or "". Runs that are no shards do not count.
std::string missing_shards(const std::vector<StoredRun>& runs);

// One run from several, with its logs named relative to `out`. Of two results of one case, the graver stands.
// Throws InputError if a configuration was another stack in one than in another.
Results merged_runs(std::vector<StoredRun> runs, const fs::path& out);

}  // namespace gamut
