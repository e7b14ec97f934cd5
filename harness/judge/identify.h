// Recognizing failures by their text. It comes before secrets are withheld, which could change that text.
#pragma once

#include "harness/judge/result.h"
#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

// Gives the result its diagnoses, and marks each failure that is a known defect or the answer to an injected
// fault. Whether that excuses the result is for `excuse` to say.
void identify(CaseResult& result, const Configuration& configuration, const Knowledge& knowledge);

// Whether the rule's patterns cover a message that the stack printed.
bool is_about(const Diagnosis& diagnosis, const std::string& message);

}  // namespace gamut
