#pragma once

#include "suites/support/case.h"

namespace gamut {

// To be called before MPI_Init, which may change what they look at.
void define_inheritance_cases(Catalog& catalog);

// Every rank's, on every rank. Collective.
std::vector<std::string> texts_of_all(Case& c, const std::string& own);

}  // namespace gamut
