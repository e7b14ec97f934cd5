#pragma once

#include "harness/pipeline/selection.h"

namespace gamut {

// Divides --repeat and --duration into rounds, each of which takes every suite once. The clock starts with
// the first round, which runs each case once.
class SoakSchedule {
 public:
  // Throws InputError.
  explicit SoakSchedule(const Arguments& arguments);

  bool has_duration() const { return duration_.has_value(); }

  void begin(Clock::time_point now) { began_ = round_began_ = now; }
  // Call this when a round has ended. It returns how many runs each case is to have had after the next round.
  std::optional<unsigned> next_round(Clock::time_point now);

 private:
  std::optional<unsigned> most_runs_;
  std::optional<Seconds> duration_;
  unsigned runs_ = 1;
  unsigned runs_in_round_ = 1;
  Clock::time_point began_;
  Clock::time_point round_began_;
};

}  // namespace gamut
