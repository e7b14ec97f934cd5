// results.json, as results/results.schema.json describes it.
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/plan/case_globs.h"
#include "harness/record/journal.h"
#include "harness/record/results.h"
#include "harness/support/json_secrets.h"

namespace gamut {
namespace {

using Json = nlohmann::ordered_json;

std::string compact(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Value>
void add_unless_empty(Json& object, const char* key, const Value& value) {
  if (!value.empty()) object[key] = value;
}

Json failure_json(const Failure& failure) {
  Json object{{"kind", name(failure.kind)}, {"text", failure.text}};
  if (failure.rank) object["rank"] = *failure.rank;
  add_unless_empty(object, "call", failure.call.name);
  add_unless_empty(object, "datatype", failure.call.datatype);
  if (failure.call.count) object["count"] = *failure.call.count;
  add_unless_empty(object, "operation", failure.call.operation);
  add_unless_empty(object, "function", failure.function);
  add_unless_empty(object, "known_defect", failure.known_defect);
  return object;
}

void add_failures_and_excuse(Json& object, const CaseResult& result) {
  if (result.excuse != Excuse::none)
    object["excuse"] = kExcuseNames.at(static_cast<std::size_t>(result.excuse));
  if (result.uses_device) object["device_memory"] = true;
  add_unless_empty(object, "known_defects", result.known.ids);
  if (result.known.inherited) object["inherited"] = true;
  for (const Failure& failure : result.failures) object["failures"].push_back(failure_json(failure));
}

Json known_defects_json(const Configuration& configuration) {
  Json object = Json::object();
  for (const KnownDefect& defect : listed_defects(configuration)) {
    Json kinds = Json::array();
    for (const FailureKind kind : defect.kinds) kinds.push_back(name(kind));
    object[defect.id] = {{"title", defect.title}, {"kinds", kinds}, {"inherited", defect.is_inherited}};
  }
  return object;
}

Json case_json(const CaseResult& result, const Job& job) {
  Json object{{"name", result.name},
              {"suite", job.suite},
              {"verdict", name(result.verdict)},
              {"expected", result.expected()},
              {"diagnoses", result.diagnoses},
              {"seconds", std::round(result.seconds * 1000) / 1000}};
  if (result.required) object["required"] = true;
  if (result.advice) object["advice"] = true;
  if (result.known.intermittent) object["intermittent"] = true;
  if (result.excuse == Excuse::baseline) object["as_in_baseline"] = true;
  add_unless_empty(object, "nodes", result.nodes);
  add_unless_empty(object, "section", result.section);
  add_unless_empty(object, "calls", result.calls);
  add_unless_empty(object, "sampled_out", result.sampled_out);
  if (result.excuse == Excuse::fault_reported) object["reported_fault"] = true;
  if (!result.traffic.path().empty()) {
    object["path"] = result.traffic.path();
    object["ipc_bytes"] = result.traffic.ipc_bytes;
    object["staged_bytes"] = result.traffic.staged_bytes;
  }
  add_unless_empty(object, "metrics", result.metrics);
  add_unless_empty(object, "facts", result.facts);
  add_unless_empty(object, "unmodelled", result.unmodelled);
  add_unless_empty(object, "assumed_rules", result.assumed_rules);
  add_unless_empty(object, "detail", result.detail);
  add_unless_empty(object, "output", result.output);
  add_unless_empty(object, "notes", result.notes);
  for (const auto& [environment, verdict] : result.ways_round)
    object["ways_round"].push_back(
        {{"env", environment}, {"verdict", name(verdict)}, {"worked", verdict == Verdict::pass}});
  add_unless_empty(object, "known_issue", result.known.reason);
  add_unless_empty(object, "stale_known_issue", result.stale_known_issue);
  add_unless_empty(object, "reproduce", result.reproduce);
  // What was only worked out is not passed off as recorded.
  if (!result.is_reconstructed) add_failures_and_excuse(object, result);
  return object;
}

Json configuration_json(const ConfigurationResults& results) {
  const Configuration& configuration = results.configuration;
  Json ranks = Json::array();
  for (const RankPlace& rank : configuration.ranks) ranks.push_back({{"host", rank.host}, {"gpu", rank.gpu}});
  Json logs = Json::object();
  for (const SuiteResults& suite : results.suites) logs[suite.job.suite] = suite.job.folder + "/" + kLogName;
  Json object{{"id", configuration.id},
              {"stack", configuration.stack},
              {"transport", configuration.transport},
              {"launcher", configuration.launcher},
              {"placement", configuration.placement},
              {"device", configuration.device},
              {"mpi", configuration.mpi},
              {"versions", configuration.versions},
              {"libmpi", configuration.libmpi},
              {"claims", configuration.claims},
              {"device_transfer", configuration.device_transfer},
              {"env", without_secrets(configuration.switches)},
              {"inherited_env", without_secrets(configuration.inherited)},
              {"ranks", ranks},
              {"logs", logs}};
  for (const PartFacts& part : configuration.parts) {
    if (!part.details.empty()) object["parts"][part.name] = part.details;
  }
  if (!configuration.scratch.empty())
    object["scratch"] = {{"folder", configuration.scratch}, {"file_system", configuration.file_system}};
  add_unless_empty(object, "modules", configuration.modules);
  add_unless_empty(object, "packages", configuration.packages);
  add_unless_empty(object, "stamps", configuration.stamps);
  add_unless_empty(object, "settings_files", configuration.settings_files);
  add_unless_empty(object, "notices", configuration.notices);
  add_unless_empty(object, "stand_in", configuration.stand_in);
  add_unless_empty(object, "wrapper", configuration.launch.wrapper);
  add_unless_empty(object, "fault", configuration.fault);
  add_unless_empty(object, "blocked", configuration.blocked);
  add_unless_empty(object, "known_defects", known_defects_json(configuration));
  return object;
}

Json diagnoses_json(const Results& results, const Knowledge& knowledge) {
  std::set<std::string> used;
  for (const CaseResult* result : results.all_cases())
    used.insert(result->diagnoses.begin(), result->diagnoses.end());
  Json object = Json::object();
  for (const Diagnosis& diagnosis : knowledge.diagnoses) {
    if (used.erase(diagnosis.id) == 0) continue;
    object[diagnosis.id] = {{"cause", diagnosis.cause}, {"fix", diagnosis.fix}};
    add_unless_empty(object[diagnosis.id], "confirm", diagnosis.confirm);
    add_unless_empty(object[diagnosis.id], "source", diagnosis.source);
  }
  return object;
}

Json origin_json(const Origin& origin) {
  Json object{{"date", origin.date}, {"version", origin.version}, {"command", origin.command}};
  add_unless_empty(object, "modules", origin.modules);
  add_unless_empty(object, "job", origin.job);
  add_unless_empty(object, "cluster", origin.cluster);
  add_unless_empty(object, "host", origin.host);
  add_unless_empty(object, "os", origin.os);
  add_unless_empty(object, "kernel", origin.kernel);
  add_unless_empty(object, "architecture", origin.architecture);
  return object;
}

// Most configurations leave out the same cases of a suite, so each such list is written once, in `lists`.
Json left_out_json(const LeftOut& left_out, std::vector<Strings>& lists) {
  std::map<std::string, Strings> by_suite;
  for (const std::string& name : left_out.cases) by_suite[suite_of(name)].push_back(name);
  Json object{{"level", left_out.level}};
  add_unless_empty(object, "suites", left_out.suites);
  for (const auto& [suite, names] : by_suite) {
    auto list = std::ranges::find(lists, names);
    if (list == lists.end()) list = lists.insert(list, names);
    object["lists"].push_back(list - lists.begin());
  }
  add_unless_empty(object, "elsewhere", left_out.elsewhere);
  add_unless_empty(object, "excludes", left_out.excludes);
  return object;
}

// Adds a last member to `object`, with each element on a line of its own, so that grep and diff work on the
// file.
std::string with_list(const Json& object, const std::string& key, const Strings& elements) {
  std::string text = compact(object);
  text.pop_back();
  return text + ",\"" + key + "\":[\n" + join(elements, ",\n") + "\n]}";
}

}  // namespace

std::string results_json(const Results& results, const Knowledge& knowledge) {
  const Secrets secrets;
  Strings configurations;
  std::vector<Strings> left_out_lists;
  for (const ConfigurationResults& configuration : results.configurations) {
    Strings cases;
    for (const SuiteResults& suite : configuration.suites) {
      for (const CaseResult& result : suite.cases)
        cases.push_back("  " + compact(with_secrets_hidden(case_json(result, suite.job), secrets)));
    }
    Json setting = with_secrets_hidden(configuration_json(configuration), secrets);
    // The names of cases are never rewritten, or they would no longer match a requirement.
    if (const auto found = results.left_out.find(configuration.configuration.id);
        found != results.left_out.end())
      setting["left_out"] = left_out_json(found->second, left_out_lists);
    configurations.push_back(with_list(setting, "cases", cases));
  }
  Json run{{"schema", kSchema},
           {"exit_status", static_cast<int>(results.exit_status())},
           {"unmet_requirements", results.unmet_requirements},
           {"absent_stacks", results.absent_stacks},
           {"seed", results.seed},
           {"diagnoses", diagnoses_json(results, knowledge)}};
  add_unless_empty(run, "level", results.level);
  if (results.kept_results != 0) run["kept_results"] = results.kept_results;
  const auto judged = [](const Judgement& each) {
    return Json{{"name", each.name}, {"met", each.is_met}, {"detail", each.detail}};
  };
  for (const Judgement& each : results.acceptance) run["acceptance"].push_back(judged(each));
  if (results.baseline) run["baseline"] = judged(*results.baseline);
  if (const auto& shard = results.shard)
    run["shard"] = {{"index", shard->index}, {"count", shard->count}, {"plan", shard->plan}};
  if (results.origin) run["origin"] = origin_json(*results.origin);
  for (const Origin& part : results.merged_from) run["merged_from"].push_back(origin_json(part));
  run = with_secrets_hidden(run, secrets);
  add_unless_empty(run, "left_out_lists", left_out_lists);
  return with_list(run, "configurations", configurations) + "\n";
}

}  // namespace gamut
