#pragma once

#include "harness/commands/bisect/candidates.h"
#include "harness/commands/bisect/request.h"
#include "harness/commands/bisect/trial.h"
#include "harness/commands/commands.h"
#include "harness/reproduce/failed_case.h"
#include "harness/stacks/stack.h"
#include "harness/work/scheduler.h"

namespace gamut {

class Tester {
 public:
  Tester(Matrix matrix, PlanOptions options, BisectRequest request, const Context& context);

  Trial run(const Candidate& candidate, const fs::path& folder) const;
  // Runs only the case of `outcome`. Returns nothing if it does not fail this time.
  std::optional<FailedCase> fail_again(const Candidate& candidate, const Outcome& outcome) const;

 private:
  Plan plan_for(const Candidate& candidate, const PlanOptions& options) const;
  Results run_cases(const Plan& plan, const fs::path& folder) const;
  Results run_command(Plan plan, const Candidate& candidate, const fs::path& folder) const;
  std::string wrong_build(const Configuration& configuration, const Candidate& candidate) const;
  bool shows_wanted_symptom(const CaseResult& result, const Secrets& secrets) const;
  Outcome outcome_of(const CaseResult& result, const Secrets& secrets) const;

  Matrix matrix_;
  PlanOptions options_;
  BisectRequest request_;
  DataFiles data_;
  const Installation& installation_;
};

Environment tool_environment(const Stack& stack, const StackSpec& spec);

}  // namespace gamut
