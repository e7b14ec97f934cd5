#include "harness/plan/launching.h"

#include "harness/support/errors.h"

namespace gamut {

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
                           Placement placement, Device device) {
  const Launcher& kind = *launcher.kind;
  const bool crosses = placement == Placement::cross_node;
  if (crosses && kind.across_nodes.empty())
    throw SetupError("the placement cross-node needs a launcher with 'across_nodes'");
  LaunchRecipe recipe{{launcher.program}, merged(stack.environment, kind.environment), {}};
  append(recipe.launcher, kind.arguments);
  append(recipe.launcher, crosses ? kind.across_nodes : kind.one_node);
  if (device.is_real_gpu() && matrix.gpus_per_node) {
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

const Transport& find_transport(const std::string& name, bool is_remote, const Stack& stack,
                                const StackSpec& spec, const DataFiles& data) {
  for (const Transport& transport : data.transports) {
    // Another node's hardware cannot be seen from here, and no emulator is sent there.
    const bool serves = is_remote ? transport.emulation.empty() : transport.has_hardware();
    if (transport.name == name && stack.offers(transport) && serves) return transport;
  }
  throw SetupError(fmt::format("{}: this MPI has no transport '{}'; it has {}", spec.where, name,
                               join(stack.transports(data), ", ")));
}

LaunchSetup with_switches(LaunchSetup launch, const Environment& switches) {
  launch.switches = merged(launch.switches, switches);
  launch.recipe.set(switches);
  return launch;
}

LaunchSetup with_transport(LaunchSetup launch, const Transport& transport, const Identity& identity,
                           const Stack& stack, const StackSpec& spec, const PlanInputs& inputs) {
  const fs::path emulators = inputs.installation.root / "lib" / "standins";
  Environment switches = cuda_switches(identity, stack);
  for (const auto& [name, value] : transport.environment)
    switches[name] = replaced(value, "{standins}", emulators.string());
  if (!identity.crosses_nodes()) switches = merged(switches, transport.one_node_environment);
  launch = with_switches(launch, merged(switches, spec.environment));
  for (const auto& [name, value] : without_secrets(merged(own_environment(), stack.environment))) {
    if (inputs.data.matters(name) && !launch.switches.contains(name)) launch.inherited[name] = value;
  }
  launch.emulation = transport.emulation;
  if (transport.emulator_library.empty()) return launch;

  const fs::path library = emulators / transport.emulator_library;
  if (!fs::exists(library)) throw SetupError("there is no emulator " + library.string());
  Strings preloads = split(launch.recipe.preloads(), ':');
  preloads.insert(preloads.begin(), library);
  launch.recipe.rank_environment["LD_PRELOAD"] = join(preloads, ":");
  return launch;
}

}  // namespace gamut
