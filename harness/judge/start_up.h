#pragma once

#include "harness/launch/transcript.h"
#include "harness/model/result.h"

namespace gamut {

// Says where the ranks were when the launch hung. Each line has a leading newline.
std::string describe_arrivals(const Transcript& transcript);

// Names the first rank that may lock less memory than this process, in the same form.
std::string describe_locked_memory(const Transcript& transcript);

std::map<std::string, double> phase_times(const Transcript& transcript);

CaseResult judge_status(const Transcript& transcript);

}  // namespace gamut
