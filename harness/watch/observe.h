#pragma once

#include "harness/judge/result.h"
#include "harness/launch/transcript.h"
#include "harness/plan/plan.h"
#include "harness/watch/watch.h"

namespace gamut {

// All that can be seen of a program from outside.
struct Observation {
  Transcript transcript;   // its output, and how the launcher ended
  std::vector<int> exits;  // of the ranks that ended by themselves, in that order and as a shell gives them
  bool started = false;
  std::set<std::string> libraries;
  std::map<std::string, std::set<std::string>> notices;  // softgpu's, by the word that its log gives them
  Traffic traffic;
};

// The program's output is passed on as it comes, and appended to `log` if that is given.
Observation observe(const LaunchRecipe& recipe, const WatchRequest& request, const Limits& limits,
                    const fs::path& log, const Knowledge& knowledge);

}  // namespace gamut
