#pragma once

#include "harness/launch/suite_launch.h"

namespace gamut {

// Runs the verifier for each case that began to write a file into `folder`. It keeps the files that are
// wrong, and the first that is right.
void verify_outputs(const LaunchRequest& request, const fs::path& folder, Transcript& transcript);

}  // namespace gamut
