#include "harness/plan/whole_machine.h"

namespace gamut {
namespace {

bool is_for_each_gpu(const std::string& name) {
  return name.starts_with("fabric/gpus/");
}

bool is_for_each_node(const std::string& name) {
  return name.starts_with("fabric/nodes/") || name.starts_with("bootstrap/got/");
}

}  // namespace

int ranks_for(const PlannedCase& planned, const Configuration& configuration) {
  const bool crosses = configuration.placement == kCrossNode;
  if (is_for_each_gpu(planned.name)) {
    const bool has_pairs = configuration.gpus.size() > 1 &&
                           !configuration.launch.local_rank_variable.empty() &&
                           (crosses || configuration.placement == "same-node");
    return has_pairs ? configuration.all_nodes * static_cast<int>(configuration.gpus.size()) : 0;
  }
  if (planned.name.starts_with("fabric/") && crosses != is_for_each_node(planned.name)) return 0;
  return is_for_each_node(planned.name) ? std::max(planned.ranks, configuration.all_nodes) : planned.ranks;
}

void take_whole_machine(LaunchRecipe& recipe, const WorkOrder& order, const Strings& cases) {
  const Configuration& configuration = order.configuration;
  const bool takes_gpus = std::ranges::any_of(cases, is_for_each_gpu);
  if (!takes_gpus && std::ranges::none_of(cases, is_for_each_node)) return;
  recipe.nodes = configuration.all_nodes;
  if (recipe.nodes > 1) recipe.environment["GAMUT_NODES"] = std::to_string(recipe.nodes);
  if (order.job.suite != kFabricSuite) return;
  recipe.environment["GAMUT_FABRIC_ROUNDS"] = std::to_string(order.limits.fabric_rounds);
  recipe.environment["GAMUT_PATIENCE_MS"] = std::to_string(static_cast<int>(order.limits.hang_seconds * 500));
  if (!takes_gpus) return;
  recipe.environment["GAMUT_GPUS_PER_NODE"] = std::to_string(configuration.gpus.size());
  recipe.environment["CUDA_VISIBLE_DEVICES"] = join(configuration.gpus, ",");
  recipe.environment["GAMUT_GPU_BY"] = recipe.local_rank_variable;
}

}  // namespace gamut
