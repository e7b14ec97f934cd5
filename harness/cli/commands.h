// The subcommands of `gamut`. Each returns its exit status.
#pragma once

#include "harness/benchmark/benchmark.h"
#include "harness/bisect/request.h"
#include "harness/cli/selection.h"

namespace gamut {

int run_command(const Arguments& arguments);
int list_command(const Arguments& arguments);
int build_command(const Arguments& arguments);
int watch_command(const Arguments& arguments, const WatchRequest& request);
int bisect_command(Arguments arguments, BisectRequest request);
int bundle_command(const Arguments& arguments);
int doctor_command(const Arguments& arguments);
int diagnose_command(const std::string& log, bool as_json);
int benchmark_command(Arguments arguments, BenchmarkRequest request);
int completion_command(const std::string& shell);

int compare_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int merge_command(const Arguments& arguments);
int accept_command(const Arguments& arguments);

// Set in a run that --submit has started, so that it does not submit itself again.
constexpr const char* kSubmitted = "GAMUT_SUBMITTED";
// Builds the stacks, and returns the command that makes the allocation.
Strings prepare_submission(const Arguments& arguments, const Context& context);
int submit_run(Strings words, const Arguments& arguments, const fs::path& out, const Context& context);
int build_stacks(const Arguments& arguments, const Context& context, std::ostream& listing);

// These three are what CTest calls.
int plan_command(const Arguments& arguments);
int work_command(const fs::path& job_folder);
int record_command(const fs::path& out);

}  // namespace gamut
