#include "harness/record/results_json.h"

#include "harness/judge/status.h"
#include "harness/record/free_text.h"
#include "harness/record/journal.h"
#include "harness/record/summaries.h"
#include "harness/support/parallel.h"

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

constexpr const char* kEndOfListAndObject = "\n]}";

std::string start_of_configuration(const Configuration& whole, const ConfigurationSummary& summary,
                                   const Secrets& secrets) {
  Configuration configuration = with_secrets_hidden(whole, secrets);
  configuration.launch.switches = without_secrets(configuration.launch.switches);
  configuration.launch.inherited = without_secrets(configuration.launch.inherited);
  JsonWriter writer(Audience::everyone);
  writer.begin_object_with_list("cases", configuration, with_secrets_hidden(summary, secrets));
  return writer.text() + "\n";
}

std::string lines_of_cases(const RunView& run, std::size_t index, const Secrets& secrets,
                           const WrittenCase& written) {
  std::string lines;
  const auto add = [&](const std::string& suite, const CaseResult& result) {
    const std::string json = case_json(result, suite);
    lines.append(lines.empty() ? "  " : ",\n  ").append(json);
    if (written) written(index, suite, result, json);
  };
  const auto results = run.with_cases(index);
  for (const SuiteResults& suite : results->suites) {
    for (const CaseResult& result : suite.cases) {
      // Hiding secrets copies the result, which takes as long as writing it.
      if (secrets.empty()) {
        add(suite.job.suite, result);
      } else {
        add(suite.job.suite, with_secrets_hidden(result, secrets));
      }
    }
  }
  return lines;
}

RunSummary summary_of(const RunView& run, const DataFiles& data) {
  std::vector<Conclusion> conclusions(run.size());
  std::vector<std::set<std::string>> diagnoses(run.size());
  in_parallel(run.size(), threads_on_run(), [&](std::size_t index) {
    const auto results = run.with_cases(index);
    for (const CaseResult* result : results->cases()) {
      conclusions[index].add(*result);
      diagnoses[index].insert(result->diagnoses.begin(), result->diagnoses.end());
    }
  });
  RunSummary summary{.exit_status = exit_status(conclusion_of(run.outline(), conclusions))};
  for (const std::set<std::string>& ids : diagnoses) {
    for (const std::string& id : ids) {
      if (const Diagnosis* diagnosis = data.find_diagnosis(id)) summary.diagnoses.try_emplace(id, *diagnosis);
    }
  }
  return summary;
}

}  // namespace

std::string write_results_json(const RunView& run, const DataFiles& data, const fs::path& file,
                               const WrittenCase& written) {
  const Secrets secrets;
  const Results& outline = run.outline();
  RunSummary of_run = summary_of(run, data);
  std::vector<ConfigurationSummary> summaries;
  for (const ConfigurationResults& each : outline.configurations) {
    ConfigurationSummary& summary = summaries.emplace_back(summary_of(each));
    if (const auto found = outline.left_out.find(each.configuration.id); found != outline.left_out.end())
      summary.left_out = with_shared_lists(found->second, of_run.left_out_lists);
  }
  JsonWriter writer(Audience::everyone);
  writer.begin_object_with_list("configurations", with_secrets_hidden(of_run, secrets),
                                with_secrets_hidden(static_cast<const RunFacts&>(outline), secrets));
  DraftFile draft(file);
  std::string without_cases;
  const auto write_outline = [&](const std::string& text) {
    draft.append(text);
    without_cases += text;
  };
  write_outline(writer.text() + "\n");
  for (std::size_t index = 0; index < run.size(); ++index) {
    if (index != 0) write_outline(",\n");
    write_outline(
        start_of_configuration(outline.configurations[index].configuration, summaries[index], secrets));
    draft.append(lines_of_cases(run, index, secrets, written));
    write_outline(kEndOfListAndObject);
  }
  write_outline(std::string(kEndOfListAndObject) + "\n");
  draft.replace_original();
  return without_cases;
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
