#include "harness/plan/gpus.h"

#include <fmt/format.h>

#include "harness/plan/device_files.h"
#include "harness/plan/probe.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

constexpr std::size_t kSoftGpus = 2;
constexpr const char* kVisible = "CUDA_VISIBLE_DEVICES";

Strings numbered(std::size_t count) {
  Strings names;
  while (names.size() < count) names.push_back(std::to_string(names.size()));
  return names;
}

Gpus real_gpus(const GpusSeen& seen, const LaunchRecipe& recipe, const Matrix& matrix) {
  Gpus gpus{"cuda", split(variable(kVisible, recipe.environment), ','), true};
  if (gpus.names.size() < seen.count) gpus.names = numbered(seen.count);
  gpus.names.resize(std::min<std::size_t>(seen.count, matrix.gpus_per_node.value_or(seen.count)));
  if (seen.count == 0) {
    gpus.missing = "the device is to be 'cuda', but a rank has no GPU: " + seen.why_none +
                   "\nTo test without one, use --device soft.";
  } else if (seen.count < matrix.gpus_per_node) {
    gpus.missing = fmt::format("gpus_per_node is {}, but a rank sees {}", *matrix.gpus_per_node, seen.count);
  }
  return gpus;
}

// This process's CUDA_VISIBLE_DEVICES is about real ones, so only the stack's counts.
Gpus soft_gpus(const LaunchRecipe& recipe, const Matrix& matrix, const Installation& installation) {
  Gpus gpus{"soft", numbered(matrix.gpus_per_node.value_or(kSoftGpus)), matrix.gpus_per_node.has_value()};
  if (recipe.environment.contains(kVisible)) gpus.names = split(recipe.environment.at(kVisible), ',');
  gpus.softgpu = installation.softgpu;
  if (gpus.softgpu.empty())
    gpus.missing = "the device 'soft' needs a Gamut that was built with CUDA's headers";
  if (gpus.names.empty()) gpus.missing = "the stack's CUDA_VISIBLE_DEVICES hides every GPU";
  gpus.soft_settings["SOFTGPU_SEED"] = std::to_string(matrix.seed);
  if (matrix.gpus_per_node) gpus.soft_settings["SOFTGPU_DEVICES"] = std::to_string(*matrix.gpus_per_node);
  return gpus;
}

Gpus unusable_gpu(const DeviceFile& file, const std::string& cuda_error) {
  Gpus gpus{"cuda"};
  gpus.missing = fmt::format(
      "a rank sees {}'s {}, but cannot use that GPU: {}\n"
      "To test on softgpu instead, use --device soft; to test host memory only, --device none.",
      file.kind->vendor, file.path, file.kind->runs_cuda ? cuda_error : "Gamut runs only on CUDA GPUs");
  return gpus;
}

}  // namespace

Gpus find_gpus(const LaunchRecipe& recipe, bool is_batch, const fs::path& binary, const Matrix& matrix,
               const Knowledge& knowledge, const Installation& installation) {
  if (matrix.device == "none") return {"none"};
  if (matrix.device == "soft") return soft_gpus(recipe, matrix, installation);
  const bool has_cuda = !installation.softgpu.empty();
  const GpusSeen seen =
      has_cuda ? count_gpus(recipe, binary, matrix.limits) : GpusSeen{0, "this Gamut was built without CUDA"};
  if (seen.count != 0 || matrix.device == "cuda") return real_gpus(seen, recipe, matrix);
  std::string unknown;
  try {
    if (const auto file = find_device_file(recipe, knowledge.gpus, matrix.limits))
      return unusable_gpu(*file, seen.why_none);
  } catch (const SetupError& error) {
    unknown = error.what();
  }
  Gpus gpus = is_batch || !has_cuda ? Gpus{"none"} : soft_gpus(recipe, matrix, installation);
  gpus.unconfirmed = unknown;
  return gpus;
}

Strings Gpus::placements(const Matrix& matrix, const std::string& fault) const {
  Strings chosen = matrix.placements;
  if (chosen.empty()) {
    chosen = {fault == "no-peer-access" ? "same-node" : "same-gpu"};
    if (device == "cuda" && names.size() > 1) chosen.emplace_back("same-node");
    if (matrix.nodes > 1) chosen.emplace_back(kCrossNode);
  }
  // Without GPUs, all placements on one node are the same.
  if (device == "none" &&
      std::erase_if(chosen, [](const std::string& each) { return each != kCrossNode; }) != 0)
    chosen.insert(chosen.begin(), "same-node");
  return chosen;
}

void Gpus::give_to(Configuration& configuration, std::size_t most_ranks) const {
  if (!missing.empty()) throw SetupError(missing);
  LaunchRecipe& launch = configuration.launch;
  if (device == "none") {
    launch.rank_environment[kVisible] = "";
    return;
  }
  const bool spread = configuration.placement != "same-gpu" && configuration.placement != kCrossNode;
  if (spread && names.size() < 2 && configuration.has_mpi())
    throw SetupError("the placement " + configuration.placement + " needs two GPUs, and there is one");
  configuration.gpus = names;
  configuration.gpus_used = spread ? std::min(names.size(), most_ranks) : 1;
  configuration.shares_gpus = are_shared;
  launch.environment[kVisible] =
      join({names.begin(), names.begin() + static_cast<std::ptrdiff_t>(configuration.gpus_used)}, ",");
  if (device != "soft") return;
  launch.use_softgpu(softgpu);
  launch.environment = merged(soft_settings, launch.environment);
  if (!configuration.fault.empty()) launch.environment["SOFTGPU_FAULTS"] = configuration.fault;
  // The program's own buffers must exist, or nothing would be asked of the MPI.
  if (configuration.fault == "out-of-memory") launch.environment.emplace("SOFTGPU_STARVE", "libmpi");
}

void Gpus::check_confirmed() const {
  if (unconfirmed.empty()) return;
  throw SetupError("Gamut cannot tell whether the ranks have a GPU; choose with --device: " + unconfirmed);
}

void bind_ranks(Configuration& configuration) {
  const std::string& local_rank_variable = configuration.launch.local_rank_variable;
  if (configuration.gpus_used < 2) return;
  if (local_rank_variable.empty())
    throw SetupError("the placement " + configuration.placement + " needs a launcher with 'local_rank'");
  if (configuration.placement == "same-node") {
    configuration.launch.environment["GAMUT_GPU_BY"] = local_rank_variable;
    return;
  }
  // What a batch system does for one GPU a task.
  append(configuration.launch.launcher,
         {"sh", "-c",
          fmt::format(R"({0}=$(echo "${0}" | cut -d, -f$(({1} % {2} + 1))) exec "$@")", kVisible,
                      local_rank_variable, configuration.gpus_used),
          "sh"});
}

}  // namespace gamut
