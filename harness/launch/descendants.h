#pragma once

#include "harness/support/process.h"

namespace gamut {

// From now on, a descendant whose parent dies becomes this process's child, and so cannot slip away.
void adopt_orphans();

// Gives all descendants `patience` to end by themselves, kills the rest, and reaps them.
void end_descendants(Seconds patience);

}  // namespace gamut
