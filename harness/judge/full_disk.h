// A full disk breaks an MPI in many ways, and none of them is the stack's fault.
#pragma once

#include "harness/judge/result.h"
#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

// Throws SetupError if the scratch folder or the temporary one has no room for a launch.
void require_room(const Limits& limits);

// Makes a failure `blocked` if one of those folders has filled up since.
void blame_full_disk(CaseResult& result, const Limits& limits, const Knowledge& knowledge);

}  // namespace gamut
