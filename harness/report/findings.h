#pragma once

#include "harness/record/results.h"

namespace gamut {

enum class Shown { unexpected, all };

// Results other than plain passes, with like cases of all configurations taken together: what happened, the
// cause, the fix and a reproducer. "" if there is nothing to say.
std::string findings(const std::vector<ConfigurationResults>& results, const Knowledge& knowledge,
                     Shown shown);

// The same for results that are one finding.
std::string likeness(const CaseResult& result);

std::string causes_and_fixes(const Strings& diagnoses, const Knowledge& knowledge);

}  // namespace gamut
