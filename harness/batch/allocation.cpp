#include "harness/batch/allocation.h"

#include "harness/support/errors.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

// Returns the words that a launcher's command prints. There are none if it is missing or fails.
std::optional<Strings> words_printed_by(const Strings& command) {
  if (command.empty() || !find_program(command[0])) return std::nullopt;
  const Captured printed = capture({command});
  if (!printed.exit.ok()) return std::nullopt;
  return split(replaced(printed.out, "\n", " "), ' ');
}

}  // namespace

Strings allocated_nodes(const std::string& launcher, const std::vector<Launcher>& launchers) {
  for (const bool only_own : {true, false}) {
    for (const Launcher& each : launchers) {
      if ((only_own && each.name != launcher) || !each.has_allocation()) continue;
      std::optional<Strings> nodes = words_printed_by(each.list_nodes);
      if (!nodes) continue;
      std::set<std::string> seen;
      std::erase_if(*nodes, [&](const std::string& node) { return !seen.insert(node).second; });
      return *nodes;
    }
  }
  return {};
}

const Launcher* allocator_of(const Launcher& launcher, const std::vector<Launcher>& launchers) {
  if (launcher.is_batch()) return launcher.has_allocation() ? &launcher : nullptr;
  const auto found = std::ranges::find_if(launchers, &Launcher::has_allocation);
  return found != launchers.end() ? &*found : nullptr;
}

unsigned allocated_gpus(const Launcher& allocator) {
  std::set<unsigned> counts;
  for (const std::string& count : words_printed_by(allocator.list_gpus).value_or(Strings()))
    counts.insert(static_cast<unsigned>(std::strtoul(count.c_str(), nullptr, 10)));
  return counts.empty() ? 0 : *counts.begin();
}

bool cluster_has_gpus(const Launcher& launcher) {
  return words_printed_by(launcher.has_gpus).has_value();
}

std::string open_ports(const Launcher& launcher) {
  return join(words_printed_by(launcher.list_ports).value_or(Strings()), " ");
}

bool allocation_has_ended(const std::vector<Launcher>& launchers) try {
  const auto launcher = std::ranges::find_if(
      launchers, [](const Launcher& each) { return each.has_allocation() && !each.has_ended.empty(); });
  return launcher != launchers.end() && capture({launcher->has_ended}).exit.ok();
} catch (const Interrupted&) {
  return true;
} catch (const SetupError&) {
  return false;
}

std::size_t nodes_to_assign(const Job& job, const Configuration& configuration) {
  const LaunchRecipe& launch = configuration.launch.recipe;
  if (configuration.launch.allocation.size() < 2 || launch.on_nodes.empty() ||
      job.has_case_with(&CaseTraits::times_links))
    return 0;
  int most_nodes = 1;
  for (const PlannedCase& planned : job.cases) {
    const int available = planned.traits.takes_all_nodes() ? configuration.launch.all_nodes : launch.nodes;
    most_nodes = std::max(most_nodes, std::min(planned.ranks, available));
  }
  const auto nodes = static_cast<std::size_t>(most_nodes);
  return nodes <= configuration.launch.allocation.size() ? nodes : 0;
}

std::size_t assignable_nodes(const Plan& plan) {
  std::size_t fewest = 0;
  for (const Job& job : plan.jobs) {
    const Configuration& configuration = plan.configurations.at(job.configuration);
    if (nodes_to_assign(job, configuration) != 0 &&
        (fewest == 0 || configuration.launch.allocation.size() < fewest))
      fewest = configuration.launch.allocation.size();
  }
  return fewest;
}

Plan shard_of(Plan plan, Shard shard) {
  if (shard.count > plan.jobs.size())
    throw InputError("--shard: there are only " + std::to_string(plan.jobs.size()) +
                     " suites and configurations to share");
  Digest tests;
  std::vector<Job> kept;
  for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
    const Job& job = plan.jobs[i];
    tests.add({test_name(plan.configurations.at(job.configuration), job), name(job.level),
               std::to_string(job.cases.size())});
    if (i % shard.count + 1 == shard.index) {
      kept.push_back(job);
      continue;
    }
    LeftOut& left_out = plan.left_out[plan.configurations.at(job.configuration).id];
    for (const PlannedCase& planned : job.cases) left_out.cases.insert(planned.name);
  }
  shard.plan = tests.hex();
  plan.shard = shard;
  plan.jobs = std::move(kept);
  return plan;
}

}  // namespace gamut
