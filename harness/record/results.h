// The journals, merged against the plan.
#pragma once

#include "harness/judge/status.h"
#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

// Of results.json.
constexpr unsigned kSchema = 1;

// Of a whole run: by a requirement of its acceptance file, or by its baseline.
struct Judgement {
  std::string name;
  bool is_met = false;
  std::string detail;
};

struct SuiteResults {
  Job job;
  bool finished = false;
  std::vector<CaseResult> cases;

  Conclusion conclusion() const;
};

struct ConfigurationResults {
  Configuration configuration;
  std::vector<SuiteResults> suites;

  // It is added if it is not there.
  SuiteResults& suite(const std::string& name);
};

struct Results {
  std::vector<ConfigurationResults> configurations;
  Strings unmet_requirements;
  Strings absent_stacks;
  unsigned seed = 1;
  std::string level{};  // "" where no suite ran
  std::optional<Shard> shard{};
  std::vector<Judgement> acceptance{};
  std::optional<Judgement> baseline{};
  bool shares_nothing_with_baseline = false;
  // By the configuration's id. The results of an older Gamut have neither this nor an origin.
  std::map<std::string, LeftOut> left_out{};
  std::optional<Origin> origin{};
  std::vector<Origin> merged_from{};
  unsigned kept_results = 0;  // from an earlier run in the same folder

  // Of the acceptance and the baseline.
  std::vector<Judgement> judgements() const;

  Conclusion conclusion() const;
  // For a run whose cases were not kept: `of_cases` has the conclusion of each configuration's.
  Conclusion conclusion(const std::vector<Conclusion>& of_cases) const;
  ExitStatus exit_status() const { return gamut::exit_status(conclusion()); }
  // Every case, for code that does not care where it ran.
  std::vector<const CaseResult*> all_cases() const;
};

// What a job that never started means. Only once CTest has run to its end was it left out on purpose.
enum class Unstarted { missing, left_out };

// A planned case that the journal lacks is `blocked`.
SuiteResults collect_suite(const WorkOrder& order, const fs::path& job_folder, const Knowledge& knowledge,
                           Unstarted unstarted = Unstarted::missing);
Results collect_results(const Plan& plan, const fs::path& out, const Knowledge& knowledge,
                        Unstarted unstarted);

// The defects that a user of this configuration can meet, each once. Only their ids, titles and kinds are
// set, and whether they are inherited.
std::vector<KnownDefect> listed_defects(const Configuration& configuration);

std::string results_json(const Results& results, const Knowledge& knowledge);
std::string junit_xml(const Results& results, const Knowledge& knowledge);

}  // namespace gamut
