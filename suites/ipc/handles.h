#pragma once

#include "suites/support/catalog.h"

namespace gamut {

void define_handle_cases(Catalog& catalog);

}  // namespace gamut
