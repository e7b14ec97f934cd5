// A seal is the last file that an entry of the cache gets. It describes the others, so that an entry which is
// unfinished, or has been damaged since, is built again.
#pragma once

#include "harness/support/files.h"

namespace gamut {

// Reading a whole installation before each run would take too long, so its files are known by their sizes.
enum class SealBy { contents, size };

void write_seal(const fs::path& seal, const Strings& files, SealBy by);
bool is_intact(const fs::path& seal);

Strings files_below(const fs::path& folder);

}  // namespace gamut
