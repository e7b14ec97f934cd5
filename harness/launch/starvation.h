#pragma once

#include "harness/launch/transcript.h"

namespace gamut {

// Time in which a rank was ready to run and had no core is the machine's doing, and not a hang.
class Starvation {
 public:
  // Of the ranks on this machine, the longest that one has waited for a core since it was first asked about.
  Seconds since_first_look(const Transcript& transcript);
  void forget() { at_first_look_.clear(); }

 private:
  std::map<pid_t, Seconds> at_first_look_;
};

}  // namespace gamut
