#pragma once

#include <functional>

#include "harness/launch/transcript.h"
#include "harness/plan/plan.h"

namespace gamut {

struct LaunchRequest {
  LaunchRecipe recipe;
  fs::path binary;
  int ranks = 0;
  Strings cases;
  Limits limits;
  Clock::time_point deadline = Clock::time_point::max();
  fs::path log{};                          // appended to, if given
  Seconds longest_stall = Seconds::max();  // in a case, if that is to be less than the limits say
  fs::path kept_files{};                   // where the cases' files go, if anywhere
};

struct LaunchHooks {
  // After an error the ranks begin no further case, because many MPIs report a kind of error only once.
  std::function<bool(const std::string& line)> is_error = [](const std::string&) { return false; };
  bool stops_at_error = true;
  std::function<void(const Transcript&, std::size_t index)> case_ended = [](const Transcript&, std::size_t) {
  };
};

// Runs one launch to its end. No process of it, no temporary file and no shared-memory file outlives the
// call. This process must have no other children meanwhile.
Transcript launch(const LaunchRequest& request, const LaunchHooks& hooks = {});

}  // namespace gamut
