#pragma once

#include "harness/model/plan.h"

namespace gamut {

// A worker exits with this status if none of its cases passed, and that was expected.
constexpr int kSkipStatus = 77;

constexpr const char* kRecordTest = "record";

// In a round of a soak, this variable tells each worker how many runs its cases are to have had in the end.
constexpr const char* kSoakRunsVariable = "GAMUT_SOAK_RUNS";
constexpr const char* kNewProgramsVariable = "GAMUT_SOAK_NEW_PROGRAMS";

// This file of the output folder lists the GPUs and nodes that CTest assigns to tests.
constexpr const char* kResourceFile = "gpus.json";
std::string resource_file(const Plan& plan);

// A worker calls this to narrow its launches to the GPUs and nodes that CTest has assigned to it.
LaunchSetup with_assigned_resources(LaunchSetup launch);

// CTest keeps this many cores for a job, unless the job takes nodes or the whole machine.
unsigned processors_of(const Job& job);

// Returns a CTestTestfile.cmake, in which test N is the plan's job N, counting from 1.
std::string ctest_file(const Plan& plan, const fs::path& gamut, const fs::path& out);

}  // namespace gamut
