#pragma once

#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

// Whether a rank that is launched this way finds a real GPU. Nothing if no rank started.
std::optional<bool> ranks_see_gpu(const LaunchRecipe& recipe, const fs::path& probe_binary,
                                  const Limits& limits);

// Launches two ranks, and fills in what the configuration has, claims and does, or why it is blocked.
void probe(Configuration& configuration, const Transport& transport, const fs::path& probe_binary,
           const Limits& limits);

}  // namespace gamut
