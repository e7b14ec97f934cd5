#include "harness/judge/status.h"

namespace gamut {

void Conclusion::add(const CaseResult& result) {
  add(Conclusion{.has_evidence = was_tested(result.verdict),
                 .has_pass = result.verdict == Verdict::pass,
                 .has_unexpected = !result.expected(),
                 .has_unmet = result.required && !result.expected()});
}

void Conclusion::add(const Conclusion& other) {
  has_evidence = has_evidence || other.has_evidence;
  has_pass = has_pass || other.has_pass;
  has_unexpected = has_unexpected || other.has_unexpected;
  has_unmet = has_unmet || other.has_unmet;
}

bool has_unmet_demand(const RunFacts& results) {
  const bool has_regressed =
      results.baseline && !results.baseline->is_met && !results.shares_nothing_with_baseline;
  const bool is_accepted = std::ranges::all_of(results.acceptance, &Judgement::is_met);
  return has_regressed || !results.unmet_requirements.empty() || !is_accepted;
}

Conclusion conclusion_of(const SuiteResults& suite) {
  Conclusion all;
  for (const CaseResult& result : suite.cases) all.add(result);
  return all;
}

Conclusion conclusion_of(const Results& results) {
  std::vector<Conclusion> of_cases;
  for (const ConfigurationResults& each : results.configurations) {
    Conclusion& own = of_cases.emplace_back();
    for (const SuiteResults& suite : each.suites) own.add(conclusion_of(suite));
  }
  return conclusion_of(results, of_cases);
}

Conclusion conclusion_of(const Results& results, const std::vector<Conclusion>& of_cases) {
  const bool wants_mpi =
      !results.absent_stacks.empty() ||
      std::ranges::any_of(results.configurations, &Identity::has_mpi, &ConfigurationResults::configuration);
  Conclusion all;
  for (std::size_t i = 0; i < results.configurations.size(); ++i) {
    Conclusion own = of_cases.at(i);
    // Where there is an MPI to test, passes of the driver suite say nothing of it.
    if (wants_mpi && !results.configurations[i].configuration.has_mpi()) {
      own.has_pass = false;
      own.has_evidence = own.has_evidence && own.has_unexpected;
    }
    all.add(own);
  }
  all.add({.has_unmet = has_unmet_demand(results)});
  if (results.shares_nothing_with_baseline) all.has_pass = false;
  return all;
}

ExitStatus exit_status(const Conclusion& conclusion) {
  if (conclusion.has_unmet || (conclusion.has_unexpected && conclusion.has_evidence)) return kUnexpected;
  return conclusion.has_pass && !conclusion.has_unexpected ? kAsExpected : kNothingTested;
}

}  // namespace gamut
