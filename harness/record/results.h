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

  ExitStatus exit_status() const;
  bool anything_passed() const;
  // Every case, for code that does not care where it ran.
  std::vector<const CaseResult*> all_cases() const;
};

// A planned case that the journal lacks is `blocked`.
SuiteResults collect_suite(const WorkOrder& order, const fs::path& job_folder, const Knowledge& knowledge);
Results collect_results(const Plan& plan, const fs::path& out, const Knowledge& knowledge);

std::string results_json(const Results& results, const Knowledge& knowledge);
std::string junit_xml(const Results& results, const Knowledge& knowledge);

}  // namespace gamut
