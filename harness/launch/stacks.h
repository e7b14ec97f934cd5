#pragma once

#include "harness/launch/transcript.h"

namespace gamut {

// Asks gdb, if there is one, where the first few of the ranks on this node are.
void take_stacks(Transcript& transcript);

}  // namespace gamut
