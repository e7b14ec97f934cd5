#pragma once

#include "harness/plan/plan.h"

namespace gamut {

// The status with which a worker says that none of its cases passed, and that this was expected.
constexpr int kSkipStatus = 77;

// The test that CTest runs after any of the others, to merge their journals.
constexpr const char* kRecordTest = "record";

// A CTestTestfile.cmake: test N is the plan's job N, counting from 1.
std::string ctest_file(const Plan& plan, const fs::path& gamut, const fs::path& out);

}  // namespace gamut
