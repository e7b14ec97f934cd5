// Beside its journal, a job lists the files that its results rest on, and a stamp of each.
#pragma once

#include "harness/model/results.h"

namespace gamut {

// The stamp is of the file's bytes, since a package manager or `cp -p` may keep its size and date. It is ""
// for a file that cannot be read.
std::string content_stamp(const fs::path& file);

Stamps read_stamps(const fs::path& job_folder);
// A file whose path holds a secret cannot be found again, so it counts as gone.
void append_stamps(const fs::path& job_folder, const Stamps& stamps, const Secrets& secrets);

}  // namespace gamut
