#pragma once

#include "harness/record/results.h"

namespace gamut {

// Everything but plain passes, with like cases taken together: what happened, the cause, the fix and a
// reproducer. "" if there is nothing to say.
std::string findings(const ConfigurationResults& results, const Knowledge& knowledge);

std::string causes_and_fixes(const Strings& diagnoses, const Knowledge& knowledge);

}  // namespace gamut
