// A full disk breaks an MPI in many ways, and the stack is to blame for none of them.
#pragma once

#include "harness/data_files/data_files.h"
#include "harness/model/plan.h"
#include "harness/model/result.h"

namespace gamut {

void require_room(const Limits& limits);

void blame_full_disk(CaseResult& result, const Limits& limits, const DataFiles& data);

}  // namespace gamut
