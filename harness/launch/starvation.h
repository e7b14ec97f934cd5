#pragma once

#include "harness/launch/transcript.h"

namespace gamut {

// Time in which a rank was ready to run and had no core is the machine's doing, and not a hang.
class Starvation {
 public:
  Seconds since_first_look(const Transcript& transcript);
  bool has_looked() const { return !at_first_look_.empty(); }
  void forget() { at_first_look_.clear(); }

 private:
  std::map<pid_t, Seconds> at_first_look_;
};

}  // namespace gamut
