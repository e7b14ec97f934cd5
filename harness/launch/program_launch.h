#pragma once

#include "harness/launch/transcript.h"
#include "harness/model/plan.h"

namespace gamut {

// softgpu's kernels may add this many times a program's time limit to it.
constexpr double kMostTimeInKernels = 20;

// A user's own program, which sends no events and whose data Gamut cannot check.
struct WatchRequest {
  Strings program;
  int ranks = 2;
  double seconds = 300;
  Strings harmless;         // Lines that match these patterns only look like errors.
  bool is_launched = true;  // Otherwise the program runs once, with no launcher, and starts its own job.
  bool is_quiet = false;    // The program's output goes only to the log.
};

using ErrorTest = std::function<bool(const std::string& line, bool is_standard_error)>;

// Runs the program in one supervised job, and passes on its output as it comes. The transcript has one case.
Transcript launch_program(const LaunchRecipe& recipe, const WatchRequest& request, const Limits& limits,
                          const fs::path& log, const ErrorTest& is_error);

}  // namespace gamut
