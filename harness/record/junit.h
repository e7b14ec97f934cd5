#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/results.h"

namespace gamut {

// A case is red in junit.xml exactly when it was unexpected, and green only when it passed.
std::string junit_xml(const Results& results, const DataFiles& data);

}  // namespace gamut
