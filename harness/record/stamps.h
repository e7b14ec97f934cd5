// The files that a job's results rest on, and what each held at the time. They are listed beside its journal.
#pragma once

#include <map>

#include "harness/support/files.h"
#include "harness/support/secrets.h"

namespace gamut {

// By the file's path.
using Stamps = std::map<std::string, std::string>;

// Changes with the file's bytes, since a package manager or `cp -p` may leave its size and its date as they
// were.
// "" for a file that cannot be read.
std::string content_stamp(const fs::path& file);

Stamps read_stamps(const fs::path& job_folder);
// A file whose path holds a secret cannot be found again, so it counts as gone.
void append_stamps(const fs::path& job_folder, const Stamps& stamps, const Secrets& secrets);

}  // namespace gamut
