// These functions turn a transcript into verdicts. Printed errors are left to work/error_tracer.h, since one
// launch cannot show which case caused them.
#pragma once

#include "harness/launch/transcript.h"
#include "harness/model/configuration.h"
#include "harness/model/result.h"

namespace gamut {

// Returns a result if the launch says nothing about its cases: the ranks did not all get through MPI_Init, or
// are not what the configuration asks for.
std::optional<CaseResult> judge_start(const Transcript& transcript, const Configuration& configuration);

std::optional<std::size_t> broken_case(const Transcript& transcript);

CaseResult judge_case(const Transcript& transcript, std::size_t index);

std::optional<CaseResult> judge_finish(const Transcript& transcript);

void block_on_softgpu_gaps(CaseResult& result);

// Adds the case's duration and what softgpu saw of it. A kernel that softgpu refused blocks the case.
CaseResult with_softgpu_reports(CaseResult result, const CaseTrace& trace);

Strings excerpt(const Strings& lines);

// Names a file that should have come from the configuration's `libraries_from`, or returns "".
std::string stray_library(const std::set<std::string>& files, const Configuration& configuration);

}  // namespace gamut
