#include "harness/plan/plan_file.h"

#include <nlohmann/json.hpp>

#include "harness/support/errors.h"
#include "harness/support/secrets.h"

namespace gamut {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, hang_seconds, suite_seconds, scratch, fabric_rounds, harmless)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count, plan)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRecipe, launcher, environment, rank_environment, wrapper,
                                   pass_variable, cancel, rank_variable, is_remote, nodes,
                                   local_rank_variable, on_nodes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TriedWay, environment, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownIssue, cases, verdict, diagnosis, symptom, reason, evidence, where,
                                   intermittent, except, memory, sample)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartFacts, name, cases, is_named, needs_device, absent, problem, version,
                                   details)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankPlace, host, gpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Configuration, id, stack, transport, launcher, placement, device, fault,
                                   gpus, gpus_used, shares_gpus, switches, launch, mpi, versions, claims,
                                   device_transfer, libmpi, ranks, blocked, blocked_output, set_up_command,
                                   named, require, known_issues, parts, scratch, file_system, stand_in,
                                   must_load, rank_variables, start_verdict, ways_round, inherited,
                                   allocation, all_nodes, notices, ships_with_cuda_off, no_device_cases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannedCase, name, ranks, number, gpus, owns_launch, needs_gpu_aware_mpi,
                                   is_unsupported, advice, leaves_file, section, calls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, configuration, suite, binary, level, cases, folder, inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, limits, strict, configurations, jobs, absent_stacks,
                                   unmet_requirements, seed, shard)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkOrder, limits, strict, configuration, job)

namespace {

constexpr const char* kSecretHolder = "GAMUT_SECRET_";

std::string to_text(const nlohmann::json& value) {
  return value.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

template <typename Value>
Value load(const fs::path& file) {
  try {
    return nlohmann::json::parse(read_file(file)).get<Value>();
  } catch (const nlohmann::json::exception& error) {
    throw InputError(file.string() + ": not a plan of this Gamut: " + error.what());
  }
}

}  // namespace

std::string work_order_text(const WorkOrder& order) {
  return to_text(order);
}

void save_plan(const Plan& plan, const fs::path& out) {
  for (const Job& job : plan.jobs) {
    fs::create_directories(out / job.folder);
    replace_file(out / job.folder / "job.json", work_order_text(work_order(plan, job)));
  }
  fs::create_directories(out);
  replace_file(out / "plan.json", to_text(plan));
}

Environment take_secrets(Plan& plan) {
  Environment taken;
  for (Configuration& configuration : plan.configurations) {
    configuration.switches = without_secrets(configuration.switches);
    for (auto& [name, value] : configuration.launch.environment) {
      if (!is_secret(name, value)) continue;
      const std::string holder = kSecretHolder + std::to_string(taken.size());
      taken[holder] = std::exchange(value, holder);
    }
  }
  return taken;
}

void put_back_secrets(Configuration& configuration) {
  for (auto& [name, value] : configuration.launch.environment) {
    if (value.starts_with(kSecretHolder)) value = variable(value);
  }
}

Plan load_plan(const fs::path& out) {
  return load<Plan>(out / "plan.json");
}

WorkOrder load_work_order(const fs::path& job_folder) {
  return load<WorkOrder>(job_folder / "job.json");
}

}  // namespace gamut
