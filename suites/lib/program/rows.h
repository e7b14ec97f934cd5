// A row has one value for each axis of a call, and is the outline of one operation.
#pragma once

#include <map>

#include "suites/lib/program/features.h"
#include "suites/lib/reference/random.h"

namespace gamut::program {

using Row = std::map<std::string, std::string>;

// Each pair of features that the call allows is in some row. A row that moves nothing counts only for the
// pairs with the feature that makes it so.
std::vector<Row> covering_rows(const CallInfo& call, bool uses_gpu, Random& random);

Row random_row(const CallInfo& call, bool uses_gpu, Random& random);

}  // namespace gamut::program
