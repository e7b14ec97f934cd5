// From what was seen of a launch to verdicts. Error text is the scheduler's matter: one launch cannot show
// which case caused it.
#pragma once

#include "harness/judge/result.h"
#include "harness/launch/transcript.h"
#include "harness/plan/plan.h"

namespace gamut {

// Why the launch says nothing about its cases: the ranks did not all get through MPI_Init, or are not what
// the configuration asks for.
std::optional<CaseResult> judge_start(const Transcript& transcript, const Configuration& configuration);

// The case that was in progress when the launch broke off.
std::optional<std::size_t> broken_case(const Transcript& transcript);

CaseResult judge_case(const Transcript& transcript, std::size_t index);

// What went wrong after the last case.
std::optional<CaseResult> judge_finish(const Transcript& transcript);

// Turns a failure into `blocked` if softgpu refused a call on the way there.
void block_on_softgpu_gaps(CaseResult& result);

// Makes it `blocked`, whatever else happened, if there are any.
void block_on_kernels(CaseResult& result, const std::set<std::string>& refused);

// Enough of `lines` to show in a result: one of each kind, from the start and from the end.
Strings excerpt(const Strings& lines);

// Why these libraries are not those of the configuration's `libraries_from`, or "".
std::string stray_library(const std::set<std::string>& files, const Configuration& configuration);

}  // namespace gamut
