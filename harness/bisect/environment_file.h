#pragma once

#include "harness/support/process.h"

namespace gamut {

// The variables in a file that `env`, `env -0` or `export -p` has printed, without those that only describe a
// session or a job. Throws InputError.
Environment read_environment_file(const fs::path& file);

}  // namespace gamut
