#pragma once

#include "harness/data_files/data_files.h"
#include "harness/launch/program_launch.h"
#include "harness/model/result.h"

namespace gamut {

// Judges the launch of a user's own program. `softgpu` is the folder of softgpu's libraries.
CaseResult judge_program(const Transcript& transcript, const WatchRequest& request,
                         const Configuration& configuration, const DataFiles& data, const fs::path& softgpu);

}  // namespace gamut
