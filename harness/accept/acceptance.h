// Holds a run to the requirements of an acceptance file.
#pragma once

#include "harness/accept/requirement.h"
#include "harness/record/results.h"

namespace gamut {

std::vector<Judgement> judge_acceptance(const std::vector<Requirement>& requirements, const Results& results);

}  // namespace gamut
