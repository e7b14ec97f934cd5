#pragma once

#include "harness/model/plan.h"
#include "harness/model/result.h"

namespace gamut {

// The content of each file that a result rests on, as a digest, by the file's path.
using Stamps = std::map<std::string, std::string>;

// What a requirement of the acceptance file, or the baseline, makes of a whole run.
struct Judgement {
  std::string name;
  bool is_met = false;
  std::string detail;
};

// Returns the result with what the suite's listing says of its case.
inline CaseResult with_listing(CaseResult result, const PlannedCase& planned) {
  result.name = planned.name;
  result.section = planned.section;
  result.calls = planned.calls;
  result.memory = planned.traits.memory;
  result.advice = planned.advice;
  result.uses_device = planned.needs_gpu_aware_mpi;
  return result;
}

inline CaseResult blocked_case(const StartFailure& failure) {
  CaseResult result = blocked_case(failure.reason);
  result.output = failure.output;
  result.workarounds = failure.workarounds;
  return result;
}

struct SuiteResults {
  Job job;
  bool finished = false;
  std::vector<CaseResult> cases;
};

struct ConfigurationResults {
  Configuration configuration;
  std::vector<SuiteResults> suites{};
  Stamps stamps{};

  // The suite is added if it is not there yet.
  SuiteResults& suite(const std::string& name) {
    for (SuiteResults& each : suites) {
      if (each.job.suite == name) return each;
    }
    suites.emplace_back().job.suite = name;
    return suites.back();
  }

  std::vector<const CaseResult*> cases() const {
    std::vector<const CaseResult*> all;
    for (const SuiteResults& each : suites) {
      for (const CaseResult& result : each.cases) all.push_back(&result);
    }
    return all;
  }
};

// What is known of a run besides its configurations and their cases.
struct RunFacts {
  Strings unmet_requirements;
  Strings absent_stacks;
  unsigned seed = 1;
  std::optional<Level> level{};  // A run of no suite has no level.
  std::optional<Shard> shard{};
  std::vector<Judgement> acceptance{};
  std::optional<Judgement> baseline{};
  bool shares_nothing_with_baseline = false;
  // The key is a configuration's id. Older results have neither this map nor an origin.
  std::map<std::string, LeftOut> left_out{};
  std::optional<Origin> origin{};
  std::vector<Origin> merged_from{};
  unsigned kept_results = 0;  // This many results come from an earlier run in the same folder.
};

struct Results : RunFacts {
  std::vector<ConfigurationResults> configurations{};
};

}  // namespace gamut
