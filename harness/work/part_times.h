// Each part ends its share of the job's log with a line that says how long it took.
#pragma once

#include "harness/support/regex.h"

namespace gamut {

struct PartTime {
  std::string kind{};       // This is one of the words below.
  double seconds = 0;       // The part's launches took this long, without the waits for cores.
  double core_seconds = 0;  // This counts each core for as long as a launch had it.
};

constexpr const char* kPartOfCases = "cases";
constexpr const char* kPartWithHang = "a known hang";
constexpr const char* kPartOfWorkarounds = "workarounds";

inline std::string log_line(const PartTime& time) {
  return fmt::format("--- the part with {} took {:.2f} s, and {:.2f} core-seconds\n", time.kind, time.seconds,
                     time.core_seconds);
}

inline std::vector<PartTime> part_times_in(const std::string& log) {
  const Regex line(R"((?m)^--- the part with ([a-z ]+) took (\d+\.\d+) s, and (\d+\.\d+) core-seconds$)");
  std::vector<PartTime> times;
  for (const Strings& groups : line.groups_of_all(log))
    times.push_back({groups[0], std::stod(groups[1]), std::stod(groups[2])});
  return times;
}

}  // namespace gamut
