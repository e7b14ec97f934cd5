#include "harness/plan/launching.h"

#include <fmt/format.h>

#include "harness/plan/cuda_switch.h"
#include "harness/support/secrets.h"

namespace gamut {
namespace {

const Transport& find_transport(const Configuration& configuration, const Stack& stack, const StackSpec& spec,
                                const Knowledge& knowledge) {
  for (const Transport& transport : knowledge.transports) {
    // Another node's hardware cannot be seen from here, and no stand-in is sent there.
    const bool serves =
        configuration.launch.is_remote ? transport.stand_in.empty() : transport.has_hardware();
    if (transport.name == configuration.transport && stack.offers(transport) && serves) return transport;
  }
  throw SetupError(fmt::format("{}: this MPI has no transport '{}'; it has {}", spec.where,
                               configuration.transport, join(stack.transports(knowledge), ", ")));
}

}  // namespace

FoundLauncher find_launcher(const std::string& name, const Stack& stack, const StackSpec& spec,
                            const Matrix& matrix) {
  std::string problem;
  for (const Launcher& kind : matrix.launchers) {
    if (kind.name != name) continue;
    const bool is_own = kind.program.empty();
    const fs::path program =
        is_own ? stack.mpirun
               : find_program(kind.program, merged(stack.environment, spec.environment)).value_or("");
    if (program.empty()) {
      problem = is_own ? "there is no mpirun beside " + stack.mpicxx.string() + "; name one with 'mpirun'"
                       : fmt::format("there is no executable '{}', which the launcher {} needs", kind.program,
                                     name);
      continue;
    }
    if (!kind.recognized_by ||
        kind.recognized_by->found_in(is_own ? stack.launcher_version
                                            : version_text(program, stack.environment)))
      return {&kind, program};
    problem = program.string() + " is not a launcher of the kind '" + name + "'";
  }
  throw SetupError(spec.where + ": " + problem);
}

LaunchRecipe launch_recipe(const FoundLauncher& launcher, const Stack& stack, const Matrix& matrix,
                           const std::string& placement, const std::string& device) {
  const Launcher& kind = *launcher.kind;
  const bool crosses = placement == kCrossNode;
  if (crosses && kind.across_nodes.empty())
    throw SetupError("the placement cross-node needs a launcher with 'across_nodes'");
  LaunchRecipe recipe{{launcher.program}, merged(stack.environment, kind.environment), {}};
  append(recipe.launcher, kind.arguments);
  append(recipe.launcher, crosses ? kind.across_nodes : kind.one_node);
  if (device == "cuda" && matrix.gpus_per_node) {
    for (const std::string& word : kind.gpu_arguments)
      recipe.launcher.push_back(replaced(word, "{gpus}", std::to_string(*matrix.gpus_per_node)));
  }
  recipe.is_remote = crosses || kind.is_batch() || matrix.is_in_allocation();
  if (recipe.is_remote && !kind.pass_variable.empty()) recipe.launcher.emplace_back(kPassedVariables);
  if (!kind.on_nodes.empty()) recipe.launcher.emplace_back(kOnNodes);
  append(recipe.launcher, matrix.launcher_arguments);
  recipe.on_nodes = kind.on_nodes;
  recipe.local_rank_variable = kind.local_rank_variable;
  recipe.wrapper = matrix.wrapper;
  recipe.pass_variable = kind.pass_variable;
  recipe.cancel = kind.cancel;
  recipe.rank_variable = kind.rank_variable;
  recipe.nodes = crosses ? static_cast<int>(matrix.nodes.value_or(2)) : 1;
  return recipe;
}

const Transport& choose_transport(Configuration& configuration, const Stack& stack, const StackSpec& spec,
                                  const Knowledge& knowledge, const Installation& installation) {
  const Transport& transport = find_transport(configuration, stack, spec, knowledge);
  const fs::path stand_ins = installation.root / "lib" / "standins";
  Environment& switches = configuration.switches;
  switches = cuda_switches(configuration, stack);
  for (const auto& [name, value] : transport.environment)
    switches[name] = replaced(value, "{standins}", stand_ins.string());
  if (configuration.placement != kCrossNode) switches = merged(switches, transport.one_node_environment);
  switches = merged(switches, spec.environment);
  note_cuda_off(configuration, stack, spec);
  configuration.launch.set(switches);
  for (const auto& [name, value] : without_secrets(merged(own_environment(), stack.environment))) {
    if (knowledge.matters(name) && !switches.contains(name)) configuration.inherited[name] = value;
  }
  configuration.stand_in = transport.stand_in;
  if (!transport.stand_in_library.empty()) {
    const fs::path library = stand_ins / transport.stand_in_library;
    if (!fs::exists(library)) throw SetupError("there is no stand-in " + library.string());
    Strings preloads = split(configuration.launch.preloads(), ':');
    preloads.insert(preloads.begin(), library);
    configuration.launch.rank_environment["LD_PRELOAD"] = join(preloads, ":");
  }
  return transport;
}

void admit_programs(Configuration& configuration, const Transport& transport, const StackSpec& spec) {
  Environment loosened = transport.program_environment;
  std::erase_if(loosened, [&](const auto& setting) { return spec.environment.contains(setting.first); });
  if (loosened.empty()) return;
  configuration.switches = merged(configuration.switches, loosened);
  configuration.launch.set(loosened);
  configuration.notices.push_back(transport.program_notice);
}

}  // namespace gamut
