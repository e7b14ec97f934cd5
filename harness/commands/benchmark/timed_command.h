#pragma once

#include "harness/commands/benchmark/benchmark.h"
#include "harness/judge/status.h"
#include "harness/support/errors.h"

namespace gamut {

struct CommandCost {
  double seconds = 0;
  double mebibytes = 0;
};

// Throws SetupError if the command exits with a status above `worst_status`.
inline CommandCost cost_of(const Command& command, int worst_status = kAsExpected) {
  constexpr Seconds kLongestCommand{4 * 3600};
  Captured result;
  const double seconds = seconds_of([&] { result = capture(command, kLongestCommand); });
  if (result.exit.signal != 0 || result.exit.code > worst_status)
    throw SetupError(
        fmt::format("{} {}:\n{}", command.words.front(), result.exit.describe(), first_lines(result.err, 8)));
  return {seconds, result.peak_mebibytes};
}

inline fs::path other_gamut(const std::string& against) {
  if (against.empty()) throw SetupError("--against names no other Gamut");
  const std::optional<fs::path> program = find_program(against);
  if (!program) throw SetupError("--against: there is no program " + printable(against));
  return *program;
}

// `selection` has the flags that name the matrix. Without a matrix file there is only one stack.
inline Strings flags_that_choose(const Configuration& configuration, const Strings& selection) {
  Strings flags{"--transport", configuration.transport};
  if (!selection.front().starts_with("--")) append(flags, {"--stack", configuration.stack});
  return flags;
}

inline Figure speed_up(const std::string& what, double own_seconds, double other_seconds, double goal) {
  const double factor = other_seconds / own_seconds;
  return {what, fmt::format("{:.2f}x", factor), fmt::format("{}x", goal), factor >= goal,
          fmt::format("{:.1f} against {:.1f} s", own_seconds, other_seconds)};
}

}  // namespace gamut
