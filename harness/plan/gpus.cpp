#include "harness/plan/gpus.h"

#include <unistd.h>

#include "harness/plan/device_files.h"
#include "harness/plan/probe.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

constexpr std::size_t kSoftGpus = 2;

Strings numbered(std::size_t count) {
  Strings names;
  while (names.size() < count) names.push_back(std::to_string(names.size()));
  return names;
}

Gpus real_gpus(const GpusSeen& seen, const LaunchRecipe& recipe, const PlanInputs& inputs) {
  const std::optional<unsigned>& wanted = inputs.matrix.gpus_per_node;
  const std::string visible =
      variable(inputs.data.interface_of(kRealCuda).visible_devices, recipe.environment);
  Gpus gpus{kRealCuda, split(visible, ','), true};
  if (gpus.names.size() < seen.count) gpus.names = numbered(seen.count);
  gpus.names.resize(std::min<std::size_t>(seen.count, wanted.value_or(seen.count)));
  if (seen.count == 0) {
    gpus.missing = fmt::format(
        "the device is to be '{}', but a rank has no GPU: {}\nTo test without one, use --device soft.",
        name(gpus.device), seen.why_none);
  } else if (seen.count < wanted) {
    gpus.missing = fmt::format("gpus_per_node is {}, but a rank sees {}", *wanted, seen.count);
  }
  return gpus;
}

// The shell's choice of visible GPUs is about real ones, so only the stack's choice counts.
Gpus soft_gpus(const LaunchRecipe& recipe, const PlanInputs& inputs) {
  const std::optional<unsigned>& wanted = inputs.matrix.gpus_per_node;
  const std::string& visible = inputs.data.interface_of(kSoftCuda).visible_devices;
  Gpus gpus{kSoftCuda, numbered(wanted.value_or(kSoftGpus)), wanted.has_value()};
  if (recipe.environment.contains(visible)) gpus.names = split(recipe.environment.at(visible), ',');
  if (inputs.installation.softgpu.empty())
    gpus.missing = "the device 'soft' needs a Gamut that was built with CUDA's headers";
  if (gpus.names.empty()) gpus.missing = "the stack's " + visible + " hides every GPU";
  return gpus;
}

Gpus unusable_gpu(const DeviceFile& file, const std::string& driver_error) {
  const std::string reason = file.kind->api == GpuApi::none ? "Gamut runs only on CUDA GPUs" : driver_error;
  return {.device = kRealCuda,
          .missing = fmt::format(
              "a rank sees {}'s {}, but cannot use that GPU: {}\n"
              "To test on softgpu instead, use --device soft; to test host memory only, --device none.",
              file.kind->vendor, file.path, reason)};
}

// A program holds the name of each library that it links. A bundle's machine may have no ldd to ask.
bool names_library(const fs::path& program, const std::string& library) {
  return is_file(program) && access(program.c_str(), R_OK) == 0 &&
         read_file(program).find(library) != std::string::npos;
}

// Hydra links the driver if its MPI does, and so do the proxies that it starts.
LaunchRecipe with_softgpu_for_launcher(LaunchRecipe recipe, const PlanInputs& inputs) {
  const std::string& driver = inputs.data.interface_of(kSoftCuda).driver_library;
  if (inputs.installation.softgpu.empty() || recipe.launcher.empty() ||
      !names_library(recipe.launcher.front(), driver))
    return recipe;
  Strings auditors = split(variable("LD_AUDIT", recipe.environment), ':');
  append_new(auditors, {inputs.installation.softgpu / kSoftgpuRedirect});
  recipe.environment["LD_AUDIT"] = join(auditors, ":");
  return recipe;
}

LaunchRecipe on_softgpu(LaunchRecipe recipe, Fault fault, const PlanInputs& inputs) {
  const Matrix& matrix = inputs.matrix;
  recipe.use_softgpu(inputs.installation.softgpu);
  recipe.environment.emplace("SOFTGPU_SEED", std::to_string(matrix.seed));
  if (matrix.gpus_per_node)
    recipe.environment.emplace("SOFTGPU_DEVICES", std::to_string(*matrix.gpus_per_node));
  if (fault != Fault::none) recipe.environment["SOFTGPU_FAULTS"] = name(fault);
  // The program's own buffers must exist, or nothing would be asked of the MPI.
  if (fault == Fault::out_of_memory) recipe.environment.emplace("SOFTGPU_STARVE", "libmpi");
  return with_softgpu_for_launcher(recipe, inputs);
}

// Each rank chooses its GPU by its local rank.
LaunchRecipe with_ranks_bound(LaunchRecipe recipe, const GpuShare& gpus, Placement placement) {
  if (recipe.local_rank_variable.empty())
    throw SetupError("the placement " + name(placement) + " needs a launcher with 'local_rank'");
  if (placement == Placement::same_node) {
    recipe.environment["GAMUT_GPU_BY"] = recipe.local_rank_variable;
    return recipe;
  }
  // A batch system does the same when it gives each task one GPU.
  const std::string hide_others =
      fmt::format(R"({0}=$(echo "${0}" | cut -d, -f$(({1} % {2} + 1))) exec "$@")", gpus.variable,
                  recipe.local_rank_variable, gpus.used);
  append(recipe.launcher, {"sh", "-c", hide_others, "sh"});
  return recipe;
}

}  // namespace

Gpus find_gpus(const LaunchRecipe& recipe, bool is_batch, const fs::path& binary, const PlanInputs& inputs) {
  const Matrix& matrix = inputs.matrix;
  if (matrix.device == kHostOnly) return {kHostOnly};
  if (matrix.device == kSoftCuda) return soft_gpus(recipe, inputs);
  const bool has_cuda = !inputs.installation.softgpu.empty();
  const GpusSeen seen =
      has_cuda ? count_gpus(recipe, binary, matrix.limits) : GpusSeen{0, "this Gamut was built without CUDA"};
  if (seen.count != 0 || matrix.device) return real_gpus(seen, recipe, inputs);

  Gpus gpus = is_batch || !has_cuda ? Gpus{kHostOnly} : soft_gpus(recipe, inputs);
  try {
    if (const auto file =
            find_device_file(with_softgpu_for_launcher(recipe, inputs), inputs.data.gpus, matrix.limits))
      return unusable_gpu(*file, seen.why_none);
  } catch (const SetupError& error) {
    gpus.unconfirmed = error.what();
  }
  return gpus;
}

LaunchSetup with_gpus(LaunchSetup launch, const Identity& identity, const Gpus& gpus, std::size_t most_ranks,
                      const PlanInputs& inputs) {
  if (!gpus.missing.empty()) throw SetupError(gpus.missing);
  if (!gpus.device.has_gpu()) {
    for (const GpuInterface& interface : inputs.data.gpu_interfaces)
      launch.recipe.rank_environment[interface.visible_devices] = "";
    return launch;
  }
  const bool is_spread = identity.placement != Placement::same_gpu && !identity.crosses_nodes();
  if (is_spread && gpus.names.size() < 2 && identity.has_mpi())
    throw SetupError("the placement " + name(identity.placement) + " needs two GPUs, and there is one");
  const std::size_t used = is_spread ? std::min(gpus.names.size(), most_ranks) : 1;
  launch.gpus = {inputs.data.interface_of(gpus.device).visible_devices, gpus.names, used, gpus.are_shared};
  Strings visible = gpus.names;
  visible.resize(used);
  launch.recipe.environment[launch.gpus.variable] = join(visible, ",");
  if (gpus.device.is_simulated) launch.recipe = on_softgpu(launch.recipe, identity.fault, inputs);
  if (used > 1 && identity.has_mpi())
    launch.recipe = with_ranks_bound(launch.recipe, launch.gpus, identity.placement);
  return launch;
}

void Gpus::check_confirmed() const {
  if (!unconfirmed.empty())
    throw SetupError("Gamut cannot tell whether the ranks have a GPU; choose with --device: " + unconfirmed);
}

}  // namespace gamut
