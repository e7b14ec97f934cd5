// Trying what a diagnosis knows to avoid its failure.
#pragma once

#include <functional>

#include "harness/judge/result.h"
#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

// Gives the outcome of the failed thing, with these variables on top of the configuration's.
using Attempt = std::function<Verdict(const Environment&)>;

// Those of the diagnoses' ways round that suit the configuration, and that it does not take already.
std::vector<Environment> ways_round(const Strings& diagnoses, const Configuration& configuration,
                                    const Knowledge& knowledge);

// In turn, until one works.
std::vector<TriedWay> try_ways(const std::vector<Environment>& ways, const Attempt& attempt);

}  // namespace gamut
