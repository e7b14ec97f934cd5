#pragma once

#include "harness/support/process.h"

namespace gamut {

// Reads what `env`, `env -0` or `export -p` has printed, but for the variables that describe a login or a
// job.
Environment read_environment_file(const fs::path& file);

}  // namespace gamut
