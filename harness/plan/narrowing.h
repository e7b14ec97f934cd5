#pragma once

#include "harness/plan/prepared.h"

namespace gamut {

// What the choice of suites and cases leaves out on this configuration. `foreign_cases` are the globs of
// those that belong to other transports.
LeftOut left_out_on(const Configuration& configuration, const Prepared& prepared,
                    const Strings& foreign_cases, const Strings& all_suites);

}  // namespace gamut
