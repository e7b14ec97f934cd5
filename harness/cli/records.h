// The files that a run leaves in its output folder.
#pragma once

#include "harness/cli/selection.h"
#include "harness/record/results.h"

namespace gamut {

void write_records(const Results& results, const fs::path& out, const Context& context);

// What a command prints once it has written the records.
std::string run_report(const Results& results, const Arguments& arguments, const Context& context);

// In the output folder for as long as `gamut run` has not written its last records.
constexpr const char* kUnderWay = "under-way";

// If all of a run's processes were killed at once, its journals have more than its records. This writes
// those again.
void catch_up(const fs::path& run, const Context& context);

// So that a run which ends early does not leave the last one's verdicts to pass for its own.
void set_records_aside(const fs::path& out);

}  // namespace gamut
