// The one description of each value's fields. It drives the writing and the reading of results.json, the
// journals and the plan, the cases of the page, and the withholding of secrets. To store a new member, add a
// line here; a public one also goes into results/results.schema.json.
#pragma once

#include <concepts>

#include "harness/model/case_names.h"
#include "harness/model/results.h"
#include "harness/support/terminal.h"

namespace gamut {

// By default a field is public, is omitted from public files while it is empty, and has its secrets withheld.
enum FieldOption : unsigned {
  kAlways = 1,    // The field is written even if it is empty.
  kRequired = 3,  // It is always written, and a file that lacks it is refused.
  kVerbatim = 4,  // It is a name or a pattern by which readers find their way, so no secret is sought in it.
  kPrivate = 8,   // Only the plan and the journals have it.
};

template <typename Value, typename Type>
concept Is = std::same_as<std::remove_const_t<Value>, Type>;

void describe_fields(Is<Failure> auto& failure, auto&& field) {
  field("kind", failure.kind, kAlways);
  field("text", failure.text, kAlways);
  field("rank", failure.rank);
  field("call", failure.call.name, kVerbatim);
  field("datatype", failure.call.datatype);
  field("count", failure.call.count);
  field("operation", failure.call.operation);
  field("function", failure.function);
  field("known_defect", failure.known_defect, kVerbatim);
  field("is_fatal", failure.is_fatal, kPrivate);
  field("reports_fault", failure.reports_fault, kPrivate);
}

void describe_fields(Is<TriedWorkaround> auto& tried, auto&& field) {
  bool worked = tried.verdict == Verdict::pass;
  field("env", tried.environment, kAlways);
  field("verdict", tried.verdict, kAlways);
  field("worked", worked, kAlways);
}

void describe_fields(Is<CaseResult> auto& result, auto&& field) {
  const unsigned if_copied = result.traffic.path().empty() ? 0U : kAlways;
  // What was only worked out from an older file is not passed off as recorded.
  const unsigned if_recorded = result.is_reconstructed ? kPrivate : 0U;
  const unsigned unless_in_name =
      !result.memory.empty() && result.memory == memory_by_name(result.name) ? kPrivate : 0U;
  field("name", result.name, kRequired | kVerbatim);
  field("verdict", result.verdict, kRequired);
  field("diagnoses", result.diagnoses, kAlways | kVerbatim);
  field("seconds", result.seconds, kAlways);
  field("required", result.required);
  field("advice", result.advice);
  field("intermittent", result.known.intermittent);
  field("nodes", result.nodes);
  field("section", result.section, kVerbatim);
  field("calls", result.calls, kVerbatim);
  field("memory", result.memory, kVerbatim | unless_in_name);
  field("sampled_out", result.sampled_out, kVerbatim);
  field("runs", result.runs);
  field("failed_runs", result.failed_runs, result.runs != 0 ? kAlways : 0U);
  field("ipc_bytes", result.traffic.ipc_bytes, if_copied);
  field("staged_bytes", result.traffic.staged_bytes, if_copied);
  field("metrics", result.metrics);
  field("facts", result.facts);
  field("unmodelled", result.unmodelled);
  field("assumed_rules", result.assumed_rules);
  field("beyond_softgpu", result.is_beyond_softgpu);
  field("detail", result.detail);
  field("output", result.output);
  field("notes", result.notes);
  field("ways_round", result.workarounds);
  field("known_issue", result.known.reason);
  field("stale_known_issue", result.stale_known_issue);
  field("reproduce", result.reproduce);
  field("excuse", result.excuse, if_recorded);
  field("device_memory", result.uses_device, if_recorded);
  field("known_defects", result.known.ids, if_recorded | kVerbatim);
  field("inherited", result.known.inherited, if_recorded);
  field("failures", result.failures, if_recorded);
}

void describe_fields(Is<KnownDefect> auto& defect, auto&& field) {
  field("title", defect.title, kAlways);
  field("kinds", defect.kinds, kAlways);
  field("inherited", defect.is_inherited, kAlways);
  field("shipped", defect.is_shipped, kPrivate);
  field("id", defect.id, kPrivate | kVerbatim);
  field("reason", defect.reason, kPrivate);
  field("where", defect.where, kPrivate);
  field("cases", defect.cases, kPrivate | kVerbatim);
  field("except", defect.except, kPrivate | kVerbatim);
  field("memory", defect.memory, kPrivate | kVerbatim);
  field("sample", defect.sample, kPrivate | kVerbatim);
  field("triggers", defect.triggers, kPrivate | kVerbatim);
  field("blocks", defect.blocks, kPrivate);
  field("diagnosis", defect.diagnosis, kPrivate | kVerbatim);
  field("symptom", defect.symptom, kPrivate);
  field("only_with", defect.only_with, kPrivate);
  field("intermittent", defect.intermittent, kPrivate);
  field("always_searches_output", defect.always_searches_output, kPrivate);
}

void describe_fields(Is<OptionalLibrary> auto& library, auto&& field) {
  field("name", library.name, kVerbatim);
  field("cases", library.cases, kVerbatim);
  field("is_named", library.is_named);
  field("needs_device", library.needs_device);
  field("absent", library.absent);
  field("problem", library.problem);
  field("version", library.version);
  field("details", library.details);
}

void describe_fields(Is<RankPlace> auto& rank, auto&& field) {
  field("host", rank.host, kAlways);
  field("gpu", rank.gpu, kAlways);
}

void describe_fields(Is<Identity> auto& identity, auto&& field) {
  field("id", identity.id, kAlways | kVerbatim);
  field("stack", identity.stack, kAlways | kVerbatim);
  field("transport", identity.transport, kAlways | kVerbatim);
  field("launcher", identity.launcher, kAlways | kVerbatim);
  field("placement", identity.placement, kAlways);
  field("device", identity.device, kAlways);
  field("fault", identity.fault);
  field("mpi", identity.mpi, kAlways | kVerbatim);
  field("modules", identity.modules);
  field("packages", identity.packages);
  field("setting", identity.setting, kVerbatim);
}

void describe_fields(Is<LaunchSetup> auto& launch, auto&& field) {
  field("env", launch.switches, kAlways);
  field("inherited_env", launch.inherited, kAlways);
  field("swept_env", launch.swept);
  field("stand_in", launch.emulation);
  field("wrapper", launch.recipe.wrapper);
  field("launcher_words", launch.recipe.launcher, kPrivate);
  field("environment", launch.recipe.environment, kPrivate);
  field("rank_environment", launch.recipe.rank_environment, kPrivate);
  field("gpu_environment", launch.recipe.gpu_environment, kPrivate);
  field("gpu_commands", launch.recipe.gpu_commands, kPrivate);
  field("pass_variable", launch.recipe.pass_variable, kPrivate);
  field("cancel", launch.recipe.cancel, kPrivate);
  field("rank_variable", launch.recipe.rank_variable, kPrivate);
  field("local_rank_variable", launch.recipe.local_rank_variable, kPrivate);
  field("on_nodes", launch.recipe.on_nodes, kPrivate);
  field("is_remote", launch.recipe.is_remote, kPrivate);
  field("nodes", launch.recipe.nodes, kPrivate);
  field("secret_values", launch.recipe.secret_values, kPrivate);
  field("gpu_variable", launch.gpus.variable, kPrivate);
  field("gpus", launch.gpus.all, kPrivate);
  field("gpus_used", launch.gpus.used, kPrivate);
  field("shares_gpus", launch.gpus.is_shared, kPrivate);
  field("has_installed_gpus", launch.gpus.are_installed, kPrivate);
  field("gpus_take_one_rank", launch.gpus.take_one_rank, kPrivate);
  field("rank_variables", launch.rank_variables, kPrivate);
  field("allocation", launch.allocation, kPrivate);
  field("all_nodes", launch.all_nodes, kPrivate);
  field("all_ranks", launch.all_ranks, kPrivate);
  field("steps_per_node", launch.steps_per_node, kPrivate);
}

// The workers do not need `loaded_files`, which is long.
void describe_fields(Is<ProbeFacts> auto& probe, auto&& field) {
  field("versions", probe.versions, kAlways | kVerbatim);
  field("libmpi", probe.libmpi, kAlways);
  field("claims", probe.claims, kAlways);
  field("device_transfer", probe.device_transfer, kAlways);
  field("ranks", probe.ranks, kAlways);
  field("settings_files", probe.settings_files);
  field("notices", probe.notices);
  field("blocked", probe.failure.reason);
  field("blocked_output", probe.failure.output, kPrivate);
  field("start_verdict", probe.failure.verdict, kPrivate);
  field("workarounds", probe.failure.workarounds, kPrivate);
  field("set_up_command", probe.failure.command, kPrivate);
  field("libraries", probe.libraries, kPrivate);
  field("scratch_folder", probe.scratch, kPrivate);
  field("file_system", probe.file_system, kPrivate);
  field("ships_with_cuda_off", probe.ships_with_cuda_off, kPrivate);
  field("no_device_cases", probe.no_device_cases, kPrivate);
}

void describe_fields(Is<Configuration> auto& configuration, auto&& field) {
  using OwnIdentity = std::conditional_t<std::is_const_v<std::remove_reference_t<decltype(configuration)>>,
                                         const Identity, Identity>;
  describe_fields(static_cast<OwnIdentity&>(configuration), field);
  describe_fields(configuration.launch, field);
  describe_fields(configuration.probe, field);
  field("must_start", configuration.required.must_start, kPrivate);
  field("must_pass", configuration.required.must_pass, kPrivate | kVerbatim);
  field("must_load", configuration.required.must_load, kPrivate);
  field("readings", configuration.required.readings, kPrivate | kVerbatim);
  field("defects", configuration.required.known_defects, kPrivate);
  field("steering", configuration.required.steering, kPrivate);
  field("triggers_of_kernels", configuration.required.triggers_of_kernels, kPrivate);
}

// A suite's listing has the same keys.
void describe_fields(Is<PlannedCase> auto& planned, auto&& field) {
  field("name", planned.name, kRequired);
  field("ranks", planned.ranks, kRequired);
  field("number", planned.number);
  field("level", planned.level);
  field("gpus", planned.gpus);
  field("owns_launch", planned.owns_launch);
  field("needs_gpu_aware_mpi", planned.needs_gpu_aware_mpi);
  field("unsupported", planned.is_unsupported);
  field("advice", planned.advice);
  field("leaves_file", planned.leaves_file);
  field("section", planned.section);
  field("calls", planned.calls);
  field("memory", planned.traits.memory);
  field("spread", planned.traits.spread);
  field("jobs", planned.traits.jobs);
  field("jobs_at_once", planned.traits.jobs_at_once);
  field("compares_with_shell", planned.traits.compares_with_shell);
  field("tests_launcher", planned.traits.tests_launcher);
  field("tests_start", planned.traits.tests_start);
  field("times_links", planned.traits.times_links);
  field("times_messages", planned.traits.times_messages);
  field("fills_memory", planned.traits.fills_memory);
  field("disrupts_gpu", planned.traits.disrupts_gpu);
  field("is_generated", planned.traits.is_generated);
  field("withheld", planned.withheld);
}

void describe_fields(Is<Job> auto& job, auto&& field) {
  field("configuration", job.configuration);
  field("suite", job.suite);
  field("binary", job.binary);
  field("level", job.level);
  field("cases", job.cases);
  field("folder", job.folder);
  field("inputs", job.inputs);
}

void describe_fields(Is<Limits> auto& limits, auto&& field) {
  field("hang_seconds", limits.hang_seconds);
  field("suite_seconds", limits.suite_seconds);
  field("scratch", limits.scratch);
  field("fabric_rounds", limits.fabric_rounds);
  field("harmless", limits.harmless);
}

void describe_fields(Is<LeftOut> auto& left_out, auto&& field) {
  field("level", left_out.level, kAlways);
  field("suites", left_out.suites, kVerbatim);
  field("cases", left_out.cases, kPrivate | kVerbatim);
  field("elsewhere", left_out.elsewhere, kVerbatim);
  field("excludes", left_out.excludes, kVerbatim);
}

void describe_fields(Is<Origin> auto& origin, auto&& field) {
  field("date", origin.date, kAlways);
  field("version", origin.version, kAlways);
  field("command", origin.command, kAlways);
  field("modules", origin.modules);
  field("job", origin.job);
  field("cluster", origin.cluster);
  field("host", origin.host);
  field("os", origin.os);
  field("kernel", origin.kernel);
  field("architecture", origin.architecture);
}

void describe_fields(Is<Shard> auto& shard, auto&& field) {
  field("index", shard.index, kAlways);
  field("count", shard.count, kAlways);
  field("plan", shard.plan, kAlways | kVerbatim);
}

void describe_fields(Is<Plan> auto& plan, auto&& field) {
  // A folder is known to hold a plan by this first key.
  field("absent_stacks", plan.absent_stacks);
  field("limits", plan.limits);
  field("strict", plan.strict);
  field("configurations", plan.configurations);
  field("jobs", plan.jobs);
  field("unmet_requirements", plan.unmet_requirements);
  field("seed", plan.seed);
  field("shard", plan.shard);
  field("left_out", plan.left_out);
  field("origin", plan.origin);
  field("matrix", plan.matrix);
}

void describe_fields(Is<WorkOrder> auto& order, auto&& field) {
  field("limits", order.limits);
  field("strict", order.strict);
  field("configuration", order.configuration);
  field("job", order.job);
}

void describe_fields(Is<Judgement> auto& judgement, auto&& field) {
  field("name", judgement.name, kAlways | kVerbatim);
  field("met", judgement.is_met, kAlways);
  field("detail", judgement.detail, kAlways);
}

void describe_fields(Is<RunFacts> auto& results, auto&& field) {
  field("unmet_requirements", results.unmet_requirements, kAlways);
  field("absent_stacks", results.absent_stacks, kAlways);
  field("seed", results.seed, kAlways);
  field("level", results.level);
  field("kept_results", results.kept_results);
  field("acceptance", results.acceptance);
  field("baseline", results.baseline);
  field("shard", results.shard);
  field("origin", results.origin);
  field("merged_from", results.merged_from);
}

}  // namespace gamut
