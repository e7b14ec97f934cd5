// Judging a user's own program, which sends no events and whose data Gamut cannot check.
#pragma once

#include "harness/record/results.h"

namespace gamut {

struct WatchRequest {
  Strings program;
  int ranks = 2;
  double seconds = 300;
  Strings harmless;         // patterns of lines that only look like errors
  bool is_launched = true;  // or else it runs once, with one "rank", and starts its own job
  bool is_quiet = false;    // its output goes only to the log
};

// Runs it under each configuration in turn, as the one case of a suite "watch". Logs go to `out`, if given.
Results watch(const Plan& plan, const WatchRequest& request, const fs::path& out, const Knowledge& knowledge,
              const Installation& installation);

std::string watch_report(const Results& results, const Knowledge& knowledge);

}  // namespace gamut
