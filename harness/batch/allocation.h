#pragma once

#include "harness/data_files/launcher.h"
#include "harness/model/plan.h"

namespace gamut {

// Returns the nodes of this launcher's allocation, or else of any other launcher's.
Strings allocated_nodes(const std::string& launcher, const std::vector<Launcher>& launchers);

std::size_t nodes_to_assign(const Job& job, const Configuration& configuration);

std::size_t assignable_nodes(const Plan& plan);

// Returns the plan with every `count`th job. The cases of the other jobs are noted as left out.
Plan shard_of(Plan plan, Shard shard);

bool allocation_has_ended(const std::vector<Launcher>& launchers);

}  // namespace gamut
