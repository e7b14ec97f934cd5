#pragma once

#include "harness/plan/inputs.h"

namespace gamut {

// Installs, builds and probes each stack. A broken stack gives blocked configurations, and no exception.
Plan make_plan(const PlanInputs& inputs);

}  // namespace gamut
