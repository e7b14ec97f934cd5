#include "harness/record/stored.h"

#include "harness/judge/status.h"
#include "harness/record/case_shelf.h"
#include "harness/record/json_reader.h"
#include "harness/record/json_value.h"
#include "harness/record/reconstruction.h"
#include "harness/support/errors.h"
#include "harness/support/parallel.h"

namespace gamut {
namespace {

// A few lists that many configurations share must not fill the memory.
constexpr std::size_t kMostCasesLeftOut = 2 * JsonReader::kMostCases;

class RunReader {
 public:
  RunReader(const fs::path& file, const CaseVisitor& visit)
      : run_{file, {}, {}}, json_(file), visit_(visit) {}
  // An outline has no cases, and so needs no visitor.
  RunReader(const fs::path& file, std::string outline)
      : run_{file, {}, {}}, json_(file, std::move(outline)) {}

  StoredRun read() && {
    std::set<std::string> keys;
    try {
      json_.for_each_member([&](const std::string& key) {
        if (!keys.insert(key).second) json_.reject("'" + key + "' is given twice");
        if (key == "configurations") {
          json_.for_each_element([&] { read_configuration(); });
        } else {
          read_about_run(next_value(key));
        }
      });
      restore_left_out();
    } catch (const std::invalid_argument& error) {
      json_.reject(error.what());
    }
    if (!keys.contains("schema") || !keys.contains("configurations"))
      json_.reject("these are not Gamut's results: there is no 'schema', or no 'configurations'");
    json_.expect_end();
    // The file may have been edited, or an older Gamut may not have stored the reason. Either way the run
    // failed.
    if (visit_ && summary_.exit_status == kUnexpected && !has_unexpected_case_ &&
        !has_unmet_demand(run_.results))
      run_.results.unmet_requirements.push_back(printable(run_.file.string()) +
                                                ": this run failed, but its results do not show why");
    for (auto& [id, diagnosis] : summary_.diagnoses) {
      diagnosis.id = id;
      run_.diagnoses.push_back(diagnosis);
    }
    return std::move(run_);
  }

 private:
  JsonValue next_value(std::string_view key) { return {key, json_.value(), Audience::everyone}; }

  void read_about_run(const JsonValue& member) {
    member.read_as_field_of(summary_);
    member.read_as_field_of(static_cast<RunFacts&>(run_.results));
    if (summary_.schema != kSchema) {
      json_.reject(fmt::format("its schema is {}, and this Gamut reads {}{}", summary_.schema, kSchema,
                               summary_.schema > kSchema ? "; use a newer Gamut" : ""));
    }
    const std::optional<Shard>& shard = run_.results.shard;
    if (shard && (shard->index < 1 || shard->index > shard->count || shard->count > kMostShards))
      json_.reject("'shard' has to be one of its count");
  }

  void read_configuration() {
    ConfigurationResults& results = run_.results.configurations.emplace_back();
    Configuration& configuration = results.configuration;
    ConfigurationSummary summary;
    std::set<std::string> keys;
    json_.for_each_member([&](const std::string& key) {
      if (!keys.insert(key).second) json_.reject("'" + key + "' is given twice");
      if (key == "cases") return json_.for_each_element([&] { read_case(); });
      const JsonValue member = next_value(key);
      member.read_as_field_of(configuration);
      member.read_as_field_of(summary);
    });
    if (configuration.id.empty() || !keys.contains("cases") || !keys.contains("device"))
      json_.reject("a configuration needs 'id', 'cases' and 'device'");
    if (!ids_.insert(configuration.id).second)
      json_.reject("there are two configurations named " + configuration.id);

    for (const auto& [suite, log] : summary.logs)
      results.suite(suite).job.folder = fs::path(log).parent_path();
    for (const auto& [name, details] : summary.libraries)
      configuration.probe.libraries.push_back({.name = name, .details = details});
    for (const auto& [id, defect] : summary.known_defects)
      configuration.required.known_defects.emplace_back(defect).id = id;
    configuration.probe.scratch = summary.scratch["folder"];
    configuration.probe.file_system = summary.scratch["file_system"];
    results.stamps = summary.stamps;
    if (summary.left_out) left_out_[configuration.id] = *summary.left_out;
  }

  void read_case() {
    const JsonValue value = next_value("cases");
    CaseResult result;
    CaseSummary summary;
    value.read(result);
    value.read(summary);
    if (result.verdict == Verdict::pass && (!summary.is_expected || !result.failures.empty()))
      json_.reject(result.name + " has the verdict pass, and yet has failed");
    result.traffic.stated_path = summary.path;
    if (result.memory.empty()) result.memory = memory_by_name(result.name);
    reconstruct(result, summary);
    has_unexpected_case_ = has_unexpected_case_ || !result.expected();
    visit_(run_.results.configurations.size() - 1, summary.suite, std::move(result));
  }

  void restore_left_out() {
    const std::vector<Strings>& lists = summary_.left_out_lists;
    std::size_t count = 0;
    for (const auto& [id, stored] : left_out_) {
      if (stored.left_out.level == Level::smoke)
        json_.reject("'left_out' has to be of the level standard or full");
      for (const std::size_t index : stored.lists) {
        if (index >= lists.size())
          json_.reject(fmt::format("{} names the list {}, which 'left_out_lists' lacks", id, index));
        count += lists[index].size();
      }
    }
    if (count > kMostCasesLeftOut)
      json_.reject(fmt::format("it leaves out more than the limit of {} cases", kMostCasesLeftOut));
    for (const auto& [id, stored] : left_out_) {
      LeftOut& left_out = run_.results.left_out.emplace(id, stored.left_out).first->second;
      for (const std::size_t index : stored.lists)
        left_out.cases.insert(lists[index].begin(), lists[index].end());
    }
  }

  StoredRun run_;
  JsonReader json_;
  CaseVisitor visit_;
  RunSummary summary_;
  bool has_unexpected_case_ = false;
  std::set<std::string> ids_;
  std::map<std::string, StoredLeftOut> left_out_;
};

fs::path results_file(const fs::path& run) {
  if (!is_folder(run)) return run;
  for (const char* name : {"results.json", "results.json.gz"}) {
    if (fs::exists(run / name)) return run / name;
  }
  const fs::path previous = run / "results.json.previous";
  throw InputError(
      run.string() + ": there is no results.json in this folder" +
      (fs::exists(previous) ? "; its last run ended early, and the one before is " + previous.string() : ""));
}

StoredRun open_run(const fs::path& run, const std::function<void(CaseResult&)>& trim = {}) {
  const auto shelf = std::make_shared<CaseShelf>();
  StoredRun stored =
      read_run(run, [&](std::size_t configuration, const std::string& suite, CaseResult&& result) {
        if (trim) trim(result);
        shelf->add(configuration, suite, result);
      });
  for (std::size_t index = 0; index < stored.results.configurations.size(); ++index) {
    ConfigurationResults& each = stored.results.configurations[index];
    std::vector<SuiteResults> in_order;
    for (const std::string& suite : shelf->suites_of(index)) in_order.push_back(each.suite(suite));
    if (!in_order.empty()) each.suites = std::move(in_order);
  }
  stored.loader = [shelf](std::size_t index, ConfigurationResults& results) { shelf->load(index, results); };
  return stored;
}

}  // namespace

StoredRun read_run(const fs::path& run, const CaseVisitor& visit) {
  return RunReader(results_file(run), visit).read();
}

StoredRun read_outline(std::string text, const fs::path& file) {
  return RunReader(file, std::move(text)).read();
}

StoredRun load_run(const fs::path& run) {
  StoredRun stored = open_run(run);
  stored.results = stored.view().whole();
  stored.loader = {};
  return stored;
}

std::vector<StoredRun> open_runs(const Strings& runs, const std::function<void(CaseResult&)>& trim) {
  std::vector<StoredRun> stored(runs.size());
  in_parallel(runs.size(), threads_on_run(),
              [&](std::size_t index) { stored[index] = open_run(runs[index], trim); });
  return stored;
}

}  // namespace gamut
