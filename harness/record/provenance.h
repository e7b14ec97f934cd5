// Where results come from, as the labelled lines that every record shows.
#pragma once

#include "harness/record/results.h"

namespace gamut {

struct ProvenanceLine {
  std::string label;
  std::string text;
};
using Provenance = std::vector<ProvenanceLine>;

// What is not known has no line.
Provenance provenance_of(const Origin& origin);
Provenance provenance_of(const Configuration& configuration);
// A line for each run that was merged into these results.
Provenance provenance_of_parts(const Results& results);
// All three, with each stack once.
Provenance provenance_of(const Results& results);

// "ours: openmpi 5.0.8, ucx 1.20.1" for each stack.
Strings stack_versions(const Results& results);

}  // namespace gamut
