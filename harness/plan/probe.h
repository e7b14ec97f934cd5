#pragma once

#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

struct GpusSeen {
  std::size_t count = 0;
  std::string why_none;
};

// The real ones that a rank finds when it is launched this way. Any suite's binary will do.
GpusSeen count_gpus(LaunchRecipe recipe, const fs::path& binary, const Limits& limits);

enum class Start {
  started,
  refused,    // the ranks ended with an error, or are not what the configuration asks for
  fell_over,  // they hung, or died by SIGSEGV or SIGBUS
};

// Launches two ranks, and fills in what the configuration has, claims and does, or why it is blocked.
Start probe(Configuration& configuration, const Transport& transport, const fs::path& probe_binary,
            const Limits& limits);

}  // namespace gamut
