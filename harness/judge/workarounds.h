#pragma once

#include <functional>

#include "harness/data_files/data_files.h"
#include "harness/model/configuration.h"

namespace gamut {

using Attempt = std::function<Verdict(const Environment&)>;

// Returns the workarounds of these diagnoses that suit the configuration, and that it does not use already.
std::vector<Environment> workarounds_for(const Strings& diagnoses, const Configuration& configuration,
                                         const DataFiles& data);

std::vector<TriedWorkaround> try_workarounds(const std::vector<Environment>& workarounds,
                                             const Attempt& attempt);

}  // namespace gamut
