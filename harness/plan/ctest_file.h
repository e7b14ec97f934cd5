#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// The status with which a worker says that none of its cases passed, and that this was expected.
constexpr int kSkipStatus = 77;

// The test that CTest runs after any of the others, to merge their journals.
constexpr const char* kRecordTest = "record";

// In the output folder: the GPUs and nodes that CTest deals out, by their place in a configuration's lists.
constexpr const char* kResourceFile = "gpus.json";
std::string resource_file(const Plan& plan);

// In a worker: these narrow the launch to what CTest has dealt to it.
void take_dealt_gpus(Configuration& configuration);
void take_dealt_nodes(Configuration& configuration);

// A CTestTestfile.cmake: test N is the plan's job N, counting from 1.
std::string ctest_file(const Plan& plan, const fs::path& gamut, const fs::path& out);

}  // namespace gamut
