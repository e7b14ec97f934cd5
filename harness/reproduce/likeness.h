// Says whether a smaller program still has the symptom of the case.
#pragma once

#include "harness/model/failure.h"

namespace gamut {

bool has_same_symptom(const Failure& sought, const Failure& found);

}  // namespace gamut
