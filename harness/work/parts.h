#pragma once

#include "harness/model/plan.h"

namespace gamut {

// A case that is known to spoil a launch gets one of its own from the start.
bool runs_alone(const PlannedCase& planned, const Configuration& configuration);

// No verdict of a part depends on another part, so a job's parts can run side by side.
struct Part {
  std::vector<PlannedCase> cases;
  bool expects_hang = false;
};

// Each case is in one part, and the longest parts come first. The parts do not depend on the machine, so a
// case shares its launch with the same cases whatever the number of cores.
std::vector<Part> parts_of(const WorkOrder& order);

}  // namespace gamut
