// The journals, merged against the plan.
#pragma once

#include "harness/judge/result.h"
#include "harness/knowledge/knowledge.h"
#include "harness/plan/plan.h"

namespace gamut {

enum ExitStatus { kAsExpected = 0, kUnexpected = 1, kBadInput = 2, kNothingTested = 3 };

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
};

struct Results {
  std::vector<ConfigurationResults> configurations;
  Strings unmet_requirements;
  Strings absent_stacks;
  unsigned seed = 1;
  std::string level{};  // "" where no suite ran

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
