// calls.txt has a table for each configuration, with a row for each MPI call.
#pragma once

#include "harness/model/results.h"

namespace gamut {

std::string legend_of_calls();
std::string table_of_calls(const ConfigurationResults& results);

}  // namespace gamut
