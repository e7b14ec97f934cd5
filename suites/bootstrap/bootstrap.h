#pragma once

#include "suites/support/case.h"

namespace gamut {

// Call this before MPI_Init, which may change what the cases look at.
void define_inheritance_cases(Catalog& catalog);

// Gives every rank the texts of all ranks. This call is collective.
std::vector<std::string> texts_of_all(Case& c, const std::string& own);

}  // namespace gamut
