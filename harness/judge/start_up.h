// What a launch shows of its launcher: how far each rank came, how long that took, and how the job ended.
#pragma once

#include "harness/judge/result.h"
#include "harness/launch/transcript.h"

namespace gamut {

// Lines, each with a leading newline: where the ranks were when the launch hung.
std::string describe_arrivals(const Transcript& transcript);

// Likewise: the first rank that may lock less memory than this process.
std::string describe_locked_memory(const Transcript& transcript);

// The seconds of each phase, if the launch had a first barrier and came to its end.
std::map<std::string, double> phase_times(const Transcript& transcript);

// For a launch whose case ends the job on purpose.
CaseResult judge_status(const Transcript& transcript);

}  // namespace gamut
