// The nodes of a batch system's allocation, and how a run's jobs are spread over them.
#pragma once

#include "harness/knowledge/launcher.h"
#include "harness/plan/plan.h"

namespace gamut {

// Those of this launcher's allocation, or else of any other's. None outside one.
Strings allocated_nodes(const std::string& launcher, const std::vector<Launcher>& launchers);

// How many nodes the job is to get for itself; 0 if its launcher places it.
std::size_t nodes_to_deal(const Job& job, const Configuration& configuration);

// The size of the allocation, if any job's nodes are dealt out; else 0.
std::size_t dealt_nodes(const Plan& plan);

// Keeps every `count`th job, and notes the others' cases as left out.
void keep_shard(Plan& plan, Shard shard);

// Whether the run is in an allocation that has been cancelled or has reached its time limit.
bool allocation_has_ended(const std::vector<Launcher>& launchers);

}  // namespace gamut
