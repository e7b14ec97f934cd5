// What a run leaves out on one configuration, so that a run which was cut down cannot pass for a whole one.
#pragma once

#include <set>
#include <string>

namespace gamut {

struct LeftOut {
  std::string level = "standard";     // up to which the cases are counted: standard, or full
  std::set<std::string> suites{};     // whose cases were never listed
  std::set<std::string> cases{};      // of the other suites
  std::set<std::string> elsewhere{};  // cases that only another placement or transport has
  std::set<std::string> excludes{};   // the patterns that took out some of `cases`
};

}  // namespace gamut
