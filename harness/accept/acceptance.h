#pragma once

#include "harness/accept/requirement.h"
#include "harness/data_files/data_files.h"
#include "harness/model/results.h"

namespace gamut {

std::vector<Judgement> judge_acceptance(const std::vector<Requirement>& requirements, const Results& results,
                                        const CaseRoles& roles);

}  // namespace gamut
