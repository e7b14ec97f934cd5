#include "harness/record/stored.h"

#include <fmt/format.h>

#include <set>

#include "harness/record/json_reader.h"
#include "harness/record/reconstruction.h"
#include "harness/support/errors.h"

namespace gamut {
namespace {

using rapidjson::Value;

// A few lists that many configurations share must not fill the memory.
constexpr std::size_t kMostCasesLeftOut = 2 * JsonReader::kMostCases;

// As the file has it: the names of the cases are in lists that the configurations share.
struct StoredLeftOut {
  LeftOut left_out;
  std::vector<unsigned> lists;
};

// A value, and the key that it stands under. It throws std::invalid_argument if it is of another type than
// is asked for.
class Field {
 public:
  Field(std::string_view key, const Value& value) : key_(key), value_(value) {}

  // Reads it, if its key is this one.
  template <typename To>
  bool read_if(std::string_view key, To& to) const {
    if (key == key_) read(to);
    return key == key_;
  }
  bool is(std::string_view key) const { return key == key_; }
  std::string key() const { return std::string(key_); }

  template <typename Visit>
  void for_each_member(Visit visit) const {
    require(value_.IsObject(), "an object");
    for (const auto& member : value_.GetObject())
      visit(Field({member.name.GetString(), member.name.GetStringLength()}, member.value));
  }

  void read(std::string& to) const {
    require(value_.IsString(), "text");
    to.assign(value_.GetString(), value_.GetStringLength());
  }
  void read(bool& to) const { to = (require(value_.IsBool(), "true or false"), value_.GetBool()); }
  void read(double& to) const { to = (require(value_.IsNumber(), "a number"), value_.GetDouble()); }
  void read(unsigned& to) const { to = (require(value_.IsUint(), "a whole number"), value_.GetUint()); }
  void read(std::uint64_t& to) const {
    to = (require(value_.IsUint64(), "a whole number"), value_.GetUint64());
  }
  void read(Verdict& to) const {
    std::string word;
    read(word);
    to = parse_verdict(lower_case(word));
  }
  void read(int& to) const { to = (require(value_.IsInt(), "a whole number"), value_.GetInt()); }
  void read(std::int64_t& to) const { to = (require(value_.IsInt64(), "a whole number"), value_.GetInt64()); }
  void read(FailureKind& to) const { read_name(protocol::kFailureKindNames, to); }
  void read(Excuse& to) const { read_name(kExcuseNames, to); }
  template <typename Element>
  void read(std::optional<Element>& to) const {
    read(to.emplace());
  }
  void read(Failure& to) const {
    for_each_member([&](const Field& f) {
      return f.read_if("kind", to.kind) || f.read_if("text", to.text) || f.read_if("rank", to.rank) ||
             f.read_if("call", to.call.name) || f.read_if("datatype", to.call.datatype) ||
             f.read_if("count", to.call.count) || f.read_if("operation", to.call.operation) ||
             f.read_if("function", to.function) || f.read_if("known_defect", to.known_defect);
    });
  }
  void read(KnownDefect& to) const {
    to.id = key_;
    for_each_member([&](const Field& f) {
      return f.read_if("title", to.title) || f.read_if("kinds", to.kinds) ||
             f.read_if("inherited", to.is_inherited);
    });
  }
  template <typename Element>
  void read(std::vector<Element>& to) const {
    require(value_.IsArray(), "a list");
    for (const Value& element : value_.GetArray()) Field(key_, element).read(to.emplace_back());
  }
  void read(std::set<std::string>& to) const {
    Strings texts;
    read(texts);
    to.insert(texts.begin(), texts.end());
  }
  template <typename Element>
  void read(std::map<std::string, Element>& to) const {
    for_each_member([&](const Field& member) { member.read(to[member.key()]); });
  }
  void read(TriedWay& to) const {
    for_each_member(
        [&](const Field& f) { return f.read_if("env", to.environment) || f.read_if("verdict", to.verdict); });
  }
  void read(RankPlace& to) const {
    for_each_member([&](const Field& f) { return f.read_if("host", to.host) || f.read_if("gpu", to.gpu); });
  }
  void read(Judgement& to) const {
    for_each_member([&](const Field& f) {
      return f.read_if("name", to.name) || f.read_if("met", to.is_met) || f.read_if("detail", to.detail);
    });
  }
  void read(Shard& to) const {
    for_each_member([&](const Field& f) {
      return f.read_if("index", to.index) || f.read_if("count", to.count) || f.read_if("plan", to.plan);
    });
    require(to.index >= 1 && to.index <= to.count && to.count <= kMostShards, "one of its count");
  }
  void read(Origin& to) const {
    for_each_member([&](const Field& f) {
      return f.read_if("date", to.date) || f.read_if("version", to.version) ||
             f.read_if("command", to.command) || f.read_if("modules", to.modules) ||
             f.read_if("job", to.job) || f.read_if("cluster", to.cluster) || f.read_if("host", to.host) ||
             f.read_if("os", to.os) || f.read_if("kernel", to.kernel) ||
             f.read_if("architecture", to.architecture);
    });
  }
  void read(StoredLeftOut& to) const {
    LeftOut& own = to.left_out;
    for_each_member([&](const Field& f) {
      return f.read_if("level", own.level) || f.read_if("suites", own.suites) ||
             f.read_if("lists", to.lists) || f.read_if("elsewhere", own.elsewhere) ||
             f.read_if("excludes", own.excludes);
    });
    require(own.level == kStandard || own.level == kFull, "of the level standard or full");
  }
  void read(Diagnosis& to) const {
    to.id = key_;
    for_each_member([&](const Field& f) {
      return f.read_if("cause", to.cause) || f.read_if("fix", to.fix) || f.read_if("confirm", to.confirm) ||
             f.read_if("source", to.source);
    });
  }

 private:
  template <typename Enum, std::size_t kSize>
  void read_name(const std::array<const char*, kSize>& names, Enum& to) const {
    std::string word;
    read(word);
    const std::optional<Enum> found = protocol::named<Enum>(names, lower_case(word));
    if (!found) throw std::invalid_argument(unknown_word(key_, word, {names.begin(), names.end()}));
    to = *found;
  }

  void require(bool holds, const char* what) const {
    if (!holds) throw std::invalid_argument(fmt::format("'{}' has to be {}", key_, what));
  }

  std::string_view key_;
  const Value& value_;
};

CaseResult read_case(const Value& value, std::string& suite) {
  CaseResult r;
  StoredFlags flags;
  int essentials = 0;
  Field("cases", value).for_each_member([&](const Field& f) {
    if (f.read_if("name", r.name) || f.read_if("suite", suite) || f.read_if("verdict", r.verdict) ||
        f.read_if("expected", flags.is_expected))
      return ++essentials, true;
    return f.read_if("diagnoses", r.diagnoses) || f.read_if("seconds", r.seconds) ||
           f.read_if("section", r.section) || f.read_if("calls", r.calls) || f.read_if("detail", r.detail) ||
           f.read_if("reproduce", r.reproduce) || f.read_if("ipc_bytes", r.traffic.ipc_bytes) ||
           f.read_if("staged_bytes", r.traffic.staged_bytes) || f.read_if("path", r.traffic.stated_path) ||
           f.read_if("required", r.required) || f.read_if("advice", r.advice) ||
           f.read_if("sampled_out", r.sampled_out) || f.read_if("reported_fault", flags.reported_fault) ||
           f.read_if("metrics", r.metrics) || f.read_if("facts", r.facts) ||
           f.read_if("unmodelled", r.unmodelled) || f.read_if("assumed_rules", r.assumed_rules) ||
           f.read_if("output", r.output) || f.read_if("notes", r.notes) ||
           f.read_if("ways_round", r.ways_round) || f.read_if("known_issue", r.known.reason) ||
           f.read_if("stale_known_issue", r.stale_known_issue) ||
           f.read_if("intermittent", r.known.intermittent) ||
           f.read_if("as_in_baseline", flags.as_in_baseline) || f.read_if("excuse", r.excuse) ||
           f.read_if("failures", r.failures) || f.read_if("device_memory", r.uses_device) ||
           f.read_if("known_defects", r.known.ids) || f.read_if("inherited", r.known.inherited) ||
           f.read_if("nodes", r.nodes);
  });
  if (essentials != 4) throw std::invalid_argument("a case needs 'name', 'suite', 'verdict' and 'expected'");
  reconstruct(r, flags);
  return r;
}

bool read_setting(const Field& f, ConfigurationResults& results) {
  Configuration& c = results.configuration;
  std::map<std::string, Environment> parts;
  f.read_if("parts", parts);
  for (auto& [part, details] : parts)
    c.parts.push_back({.name = part, .cases = "", .details = std::move(details)});
  Environment logs;
  f.read_if("logs", logs);
  for (const auto& [suite, log] : logs) results.suite(suite).job.folder = fs::path(log).parent_path();
  if (f.is("known_defects"))
    f.for_each_member([&](const Field& defect) { defect.read(c.known_defects.emplace_back()); });
  if (f.is("scratch"))
    f.for_each_member([&](const Field& g) {
      return g.read_if("folder", c.scratch) || g.read_if("file_system", c.file_system);
    });
  return f.read_if("id", c.id) || f.read_if("stack", c.stack) || f.read_if("transport", c.transport) ||
         f.read_if("launcher", c.launcher) || f.read_if("placement", c.placement) ||
         f.read_if("device", c.device) || f.read_if("mpi", c.mpi) || f.read_if("versions", c.versions) ||
         f.read_if("libmpi", c.libmpi) || f.read_if("stamps", c.stamps) ||
         f.read_if("settings_files", c.settings_files) || f.read_if("claims", c.claims) ||
         f.read_if("device_transfer", c.device_transfer) || f.read_if("env", c.switches) ||
         f.read_if("inherited_env", c.inherited) || f.read_if("ranks", c.ranks) ||
         f.read_if("stand_in", c.stand_in) || f.read_if("notices", c.notices) ||
         f.read_if("wrapper", c.launch.wrapper) || f.read_if("fault", c.fault) ||
         f.read_if("blocked", c.blocked) || f.read_if("modules", c.modules) ||
         f.read_if("packages", c.packages);
}

std::optional<StoredLeftOut> read_configuration(JsonReader& json, Results& results,
                                                const CaseVisitor& visit) {
  ConfigurationResults& each = results.configurations.emplace_back();
  bool has_cases = false;
  std::optional<StoredLeftOut> left_out;
  json.for_each_member([&](const std::string& key) {
    if (key == "left_out") return Field(key, json.value()).read(left_out);
    if (key != "cases") return static_cast<void>(read_setting({key, json.value()}, each));
    has_cases = true;
    std::string suite;
    json.for_each_element([&] {
      CaseResult result = read_case(json.value(), suite);
      visit(results.configurations.size() - 1, suite, std::move(result));
    });
  });
  const Configuration& configuration = each.configuration;
  if (configuration.id.empty() || !has_cases || !contains({"cuda", "soft", "none"}, configuration.device))
    json.reject("a configuration needs 'id', 'cases', and a 'device' that is cuda, soft or none");
  return left_out;
}

std::map<std::string, LeftOut> with_names(const std::map<std::string, StoredLeftOut>& stored,
                                          const std::vector<Strings>& lists) {
  std::size_t count = 0;
  for (const auto& [id, each] : stored) {
    for (const unsigned index : each.lists) {
      if (index >= lists.size())
        throw std::invalid_argument(
            fmt::format("{} names the list {}, which 'left_out_lists' lacks", id, index));
      count += lists[index].size();
    }
  }
  if (count > kMostCasesLeftOut)
    throw std::invalid_argument(
        fmt::format("it leaves out more than the limit of {} cases", kMostCasesLeftOut));
  std::map<std::string, LeftOut> all;
  for (const auto& [id, each] : stored) {
    LeftOut& left_out = all[id] = each.left_out;
    for (const unsigned index : each.lists) left_out.cases.insert(lists[index].begin(), lists[index].end());
  }
  return all;
}

bool read_about_run(const Field& f, StoredRun& run) {
  Results& r = run.results;
  if (f.is("diagnoses"))
    f.for_each_member([&](const Field& rule) { rule.read(run.diagnoses.emplace_back()); });
  if (f.is("baseline")) f.read(r.baseline.emplace());
  if (f.is("shard")) f.read(r.shard.emplace());
  if (unsigned number = 0; f.read_if("exit_status", number)) {
    run.exit_status = static_cast<int>(number);
  } else if (f.read_if("schema", number) && number != kSchema) {
    throw std::invalid_argument(fmt::format("its schema is {}, and this Gamut reads {}{}", number, kSchema,
                                            number > kSchema ? "; use a newer Gamut" : ""));
  }
  return f.read_if("unmet_requirements", r.unmet_requirements) ||
         f.read_if("absent_stacks", r.absent_stacks) || f.read_if("seed", r.seed) ||
         f.read_if("level", r.level) || f.read_if("kept_results", r.kept_results) ||
         f.read_if("acceptance", r.acceptance) || f.read_if("origin", r.origin) ||
         f.read_if("merged_from", r.merged_from);
}

fs::path results_file(const fs::path& run) {
  if (std::error_code ignored; !fs::is_directory(run, ignored)) return run;
  for (const char* name : {"results.json", "results.json.gz"}) {
    if (fs::exists(run / name)) return run / name;
  }
  const fs::path previous = run / "results.json.previous";
  throw InputError(
      run.string() + ": there is no results.json in this folder" +
      (fs::exists(previous) ? "; its last run ended early, and the one before is " + previous.string() : ""));
}

}  // namespace

StoredRun read_run(const fs::path& run, const CaseVisitor& visit) {
  StoredRun stored{results_file(run), {}, 0, {}};
  JsonReader json(stored.file);
  std::set<std::string> keys;
  std::set<std::string> ids;
  std::map<std::string, StoredLeftOut> left_out;
  std::vector<Strings> left_out_lists;
  try {
    json.for_each_member([&](const std::string& key) {
      keys.insert(key);
      if (key == "left_out_lists") return Field(key, json.value()).read(left_out_lists);
      if (key != "configurations") return static_cast<void>(read_about_run({key, json.value()}, stored));
      json.for_each_element([&] {
        const std::optional<StoredLeftOut> own = read_configuration(json, stored.results, visit);
        const std::string& id = stored.results.configurations.back().configuration.id;
        if (!ids.insert(id).second) json.reject("there are two configurations named " + id);
        if (own) left_out[id] = *own;
      });
    });
    stored.results.left_out = with_names(left_out, left_out_lists);
  } catch (const std::invalid_argument& error) {
    json.reject(error.what());
  }
  if (!keys.contains("schema") || !keys.contains("configurations"))
    json.reject("these are not Gamut's results: there is no 'schema', or no 'configurations'");
  json.expect_end();
  return stored;
}

StoredRun load_run(const fs::path& run) {
  std::map<std::size_t, ConfigurationResults> cases;
  StoredRun stored =
      read_run(run, [&](std::size_t configuration, const std::string& suite, CaseResult&& result) {
        cases[configuration].suite(suite).cases.push_back(std::move(result));
      });
  for (auto& [index, ordered] : cases) {
    ConfigurationResults& each = stored.results.configurations.at(index);
    for (SuiteResults& suite : ordered.suites) suite.job.folder = each.suite(suite.job.suite).job.folder;
    each.suites = std::move(ordered.suites);
  }
  return stored;
}

}  // namespace gamut
