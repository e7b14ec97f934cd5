#pragma once

#include "harness/launch/transcript.h"

namespace gamut {

void take_backtraces(Transcript& transcript);

}  // namespace gamut
