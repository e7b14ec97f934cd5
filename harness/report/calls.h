#pragma once

#include "harness/model/results.h"

namespace gamut {

std::string calls_table(const Results& results);

}  // namespace gamut
