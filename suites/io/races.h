#pragma once

#include "suites/support/catalog.h"

namespace gamut {

void define_race_cases(Catalog& catalog);

}  // namespace gamut
