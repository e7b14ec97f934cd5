// The journals, merged against the plan.
#pragma once

#include "harness/judge/result.h"
#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

enum ExitStatus { kAsExpected = 0, kUnexpected = 1, kBadInput = 2, kNothingTested = 3 };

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

  bool as_expected() const;
  bool anything_passed() const;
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

  // Of the acceptance and the baseline.
  std::vector<Judgement> judgements() const;

  ExitStatus exit_status() const;
  // Where there is an MPI to test, passes of the driver suite are not enough.
  bool anything_passed() const;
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

std::string results_json(const Results& results, const Knowledge& knowledge);
std::string junit_xml(const Results& results, const Knowledge& knowledge);

}  // namespace gamut
