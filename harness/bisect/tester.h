// Runs the test once on one stack.
#pragma once

#include "harness/bisect/request.h"
#include "harness/bisect/trial.h"
#include "harness/plan/planner.h"
#include "harness/stacks/stack.h"

namespace gamut {

// A stack with one point put in, and what proves that this point is what ran.
struct Candidate {
  StackSpec stack;
  fs::path prefix{};      // that the request's part has to come from
  std::string package{};  // from conda-forge, and its version
  std::string version{};
};

class Tester {
 public:
  Tester(Matrix matrix, PlanOptions options, BisectRequest request, Knowledge knowledge,
         const Installation& installation);

  // The launches' logs go to `folder`.
  Trial run(const Candidate& candidate, const fs::path& folder) const;

 private:
  Results run_cases(const Plan& plan, const fs::path& folder) const;
  Results run_command(Plan plan, const Candidate& candidate, const fs::path& folder) const;
  std::string wrong_build(const Configuration& configuration, const Candidate& candidate) const;
  bool shows_wanted_symptom(const CaseResult& result, const Secrets& secrets) const;
  Outcome outcome_of(const CaseResult& result, const Secrets& secrets) const;

  Matrix matrix_;
  PlanOptions options_;
  BisectRequest request_;
  Knowledge knowledge_;
  const Installation& installation_;
};

// What a shell needs to build with a stack and to start its programs.
Environment tool_environment(const Stack& stack, const StackSpec& spec);

}  // namespace gamut
