#pragma once

#include "harness/launch/program_launch.h"
#include "harness/pipeline/selection.h"
#include "harness/stacks/toolkit.h"

namespace gamut {

int run_command(const Arguments& arguments);
int list_command(const Arguments& arguments);
int build_command(const Arguments& arguments);
int watch_command(const Arguments& arguments, const WatchRequest& request);

int compare_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int merge_command(const Arguments& arguments);
int accept_command(const Arguments& arguments);

// This variable is set in a run that --submit has started, so that the run does not submit itself again.
constexpr const char* kSubmitted = "GAMUT_SUBMITTED";
// Builds the stacks, and returns the command that makes the allocation.
Strings prepare_submission(const Arguments& arguments, const Context& context);
int submit_run(Strings words, const Arguments& arguments, const fs::path& out, const Context& context);
int build_stacks(const Arguments& arguments, const Context& context, std::ostream& listing);

int plan_command(const Arguments& arguments);
int work_command(const fs::path& job_folder);
int record_command(const fs::path& out);

int toolkit_command(const ToolkitParts& parts);

int diagnose_command(const std::string& log, bool as_json);

// Takes a quick look at this machine and at each stack, and prints as it goes.
int doctor_command(const Arguments& arguments);

// Packs an archive that runs where it is unpacked, and tries it in another folder before giving it its name.
// docs/bundles.md describes it.
int bundle_command(const Arguments& arguments);

}  // namespace gamut
