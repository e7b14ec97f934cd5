#include "harness/plan/cuda_switch.h"

#include <fmt/format.h>

namespace gamut {
namespace {

std::string cuda_assignments(const Stack& stack) {
  return join(assignments(stack.family->cuda_environment), " ");
}

bool chooses_cuda(const Strings& words, const Stack& stack) {
  const std::optional<Regex>& sign = stack.family->cuda_chosen_by;
  return sign && std::ranges::any_of(words, [&](const std::string& word) { return sign->found_in(word); });
}

}  // namespace

Environment cuda_switches(const Configuration& configuration, const Stack& stack) {
  const bool is_forced = configuration.transport != kDefaultTransport;
  if (!is_forced || configuration.device == "none" || !stack.built_with_cuda.value_or(false)) return {};
  return stack.family->cuda_environment;
}

void note_cuda_off(Configuration& configuration, const Stack& stack, const StackSpec& spec) {
  if (!stack.has_cuda_off() || configuration.device == "none") return;
  // These two override what Gamut sets, while the variables of the shell and of modules do not.
  if (chooses_cuda(assignments(spec.environment), stack) ||
      chooses_cuda(configuration.launch.launcher, stack))
    return;
  const bool is_forced = configuration.transport != kDefaultTransport;
  if (!chooses_cuda(assignments(merged(own_environment(), stack.environment)), stack)) {
    configuration.ships_with_cuda_off = !is_forced;
    configuration.notices.push_back(fmt::format("{} was built with CUDA but ships with CUDA off; set {}.",
                                                configuration.stack, cuda_assignments(stack)));
  }
  if (is_forced) {
    configuration.notices.push_back(
        fmt::format("Gamut set {} to turn CUDA on for the forced transports of {}.", cuda_assignments(stack),
                    configuration.stack));
  }
}

void rule_out_device_cases(Configuration& configuration, const Stack& stack) {
  if (!configuration.ships_with_cuda_off || configuration.device_transfer == "works") return;
  configuration.no_device_cases =
      "this MPI was built with CUDA but ships with CUDA off; set " + cuda_assignments(stack);
}

}  // namespace gamut
