#include "harness/plan/plan_file.h"

#include <nlohmann/json.hpp>

#include "harness/support/errors.h"
#include "harness/support/json_secrets.h"

namespace gamut {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, hang_seconds, suite_seconds, scratch, fabric_rounds, harmless)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count, plan)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRecipe, launcher, environment, rank_environment, wrapper,
                                   pass_variable, cancel, rank_variable, is_remote, nodes,
                                   local_rank_variable, on_nodes, secret_values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TriedWay, environment, verdict)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KnownDefect, id, title, reason, where, cases, except, memory, sample,
                                   kinds, blocks, diagnosis, symptom, intermittent, is_inherited,
                                   always_searches_output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartFacts, name, cases, is_named, needs_device, absent, problem, version,
                                   details)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankPlace, host, gpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Configuration, id, stack, transport, launcher, placement, device, fault,
                                   gpus, gpus_used, shares_gpus, switches, launch, mpi, versions, claims,
                                   device_transfer, libmpi, ranks, blocked, blocked_output, set_up_command,
                                   named, require, known_defects, parts, scratch, file_system, stand_in,
                                   must_load, rank_variables, start_verdict, ways_round, inherited,
                                   allocation, all_nodes, notices, ships_with_cuda_off, no_device_cases,
                                   settings_files, modules, packages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlannedCase, name, ranks, number, gpus, owns_launch, needs_gpu_aware_mpi,
                                   is_unsupported, advice, leaves_file, section, calls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, configuration, suite, binary, level, cases, folder, inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LeftOut, level, suites, cases, elsewhere, excludes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Origin, date, version, command, modules, job, cluster, host, os, kernel,
                                   architecture)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, limits, strict, configurations, jobs, absent_stacks,
                                   unmet_requirements, seed, shard, left_out, origin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkOrder, limits, strict, configuration, job)

namespace {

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

void rewrite_saved_text(Configuration& configuration, const TextRewrite& rewrite) {
  nlohmann::json saved = configuration;
  rewrite_free_text(saved, rewrite);
  saved.get_to(configuration);
}

Plan load_plan(const fs::path& out) {
  return load<Plan>(out / "plan.json");
}

WorkOrder load_work_order(const fs::path& job_folder) {
  return load<WorkOrder>(job_folder / "job.json");
}

}  // namespace gamut
