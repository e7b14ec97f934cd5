#include "harness/record/results_json.h"

#include "harness/judge/status.h"
#include "harness/record/free_text.h"
#include "harness/record/journal.h"
#include "harness/record/summaries.h"

namespace gamut {
namespace {

// Adds the names of the cases to `lists`, a list for each suite, unless that list is there already.
StoredLeftOut with_shared_lists(const LeftOut& left_out, std::vector<Strings>& lists) {
  std::map<std::string, Strings> by_suite;
  for (const std::string& name : left_out.cases) by_suite[suite_of(name)].push_back(name);
  StoredLeftOut stored{left_out};
  for (const auto& [suite, names] : by_suite) {
    auto list = std::ranges::find(lists, names);
    if (list == lists.end()) list = lists.insert(list, names);
    stored.lists.push_back(static_cast<std::size_t>(list - lists.begin()));
  }
  return stored;
}

ConfigurationSummary summary_of(const ConfigurationResults& results) {
  const ProbeFacts& probe = results.configuration.probe;
  ConfigurationSummary summary;
  for (const SuiteResults& suite : results.suites)
    summary.logs[suite.job.suite] = suite.job.folder + "/" + kLogName;
  for (const OptionalLibrary& library : probe.libraries) {
    if (!library.details.empty()) summary.libraries[library.name] = library.details;
  }
  if (!probe.scratch.empty())
    summary.scratch = {{"folder", probe.scratch}, {"file_system", probe.file_system}};
  summary.stamps = results.stamps;
  summary.known_defects = listed_defects(results.configuration);
  return summary;
}

std::string configuration_json(const ConfigurationResults& results, const ConfigurationSummary& summary,
                               const Secrets& secrets) {
  Strings cases;
  for (const SuiteResults& suite : results.suites) {
    for (const CaseResult& result : suite.cases)
      cases.push_back("  " + case_json(with_secrets_hidden(result, secrets), suite.job.suite));
  }
  Configuration configuration = with_secrets_hidden(results.configuration, secrets);
  configuration.launch.switches = without_secrets(configuration.launch.switches);
  configuration.launch.inherited = without_secrets(configuration.launch.inherited);
  JsonWriter writer(Audience::everyone);
  writer.write_object_with_list("cases", cases, configuration, with_secrets_hidden(summary, secrets));
  return writer.text();
}

}  // namespace

std::string results_json(const Results& results, const DataFiles& data) {
  const Secrets secrets;
  RunSummary run{.exit_status = exit_status(results)};
  Strings configurations;
  for (const ConfigurationResults& each : results.configurations) {
    ConfigurationSummary summary = summary_of(each);
    if (const auto found = results.left_out.find(each.configuration.id); found != results.left_out.end())
      summary.left_out = with_shared_lists(found->second, run.left_out_lists);
    configurations.push_back(configuration_json(each, summary, secrets));
    for (const CaseResult* result : each.cases()) {
      for (const std::string& id : result->diagnoses) {
        if (const Diagnosis* diagnosis = data.find_diagnosis(id)) run.diagnoses.try_emplace(id, *diagnosis);
      }
    }
  }
  JsonWriter writer(Audience::everyone);
  writer.write_object_with_list("configurations", configurations, with_secrets_hidden(run, secrets),
                                with_secrets_hidden(static_cast<const RunFacts&>(results), secrets));
  return writer.text() + "\n";
}

std::string case_json(const CaseResult& result, const std::string& suite) {
  const CaseSummary summary{suite, result.expected(), result.excuse == Excuse::baseline,
                            result.excuse == Excuse::fault_reported, result.traffic.path()};
  return json_text(Audience::everyone, result, summary);
}

std::map<std::string, KnownDefect> listed_defects(const Configuration& configuration) {
  std::map<std::string, KnownDefect> listed;
  for (const KnownDefect& entry : configuration.required.known_defects) {
    const bool needs_device = !entry.memory.empty() && !contains(entry.memory, "host");
    if (configuration.is_blocked() || (needs_device && !configuration.is_gpu_aware())) continue;
    KnownDefect& defect = listed.try_emplace(entry.id, entry).first->second;
    defect.is_inherited = defect.is_inherited && entry.is_inherited;
    for (const FailureKind kind : entry.kinds) {
      if (!defect.has(kind)) defect.kinds.push_back(kind);
    }
  }
  return listed;
}

void hide_secrets(ConfigurationResults& results) {
  const Secrets secrets = results.configuration.launch.recipe.secrets();
  results.configuration = with_secrets_hidden(results.configuration, secrets);
  for (SuiteResults& suite : results.suites)
    suite.cases = with_secrets_hidden(std::move(suite.cases), secrets);
}

void hide_secrets(Results& results) {
  for (ConfigurationResults& configuration : results.configurations) hide_secrets(configuration);
}

}  // namespace gamut
