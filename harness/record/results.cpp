#include "harness/record/results.h"

#include "harness/judge/diagnose.h"
#include "harness/judge/expectation.h"
#include "harness/plan/reproducer.h"
#include "harness/record/journal.h"

namespace gamut {
namespace {

CaseResult missing_result(const WorkOrder& order, const Journal::Contents& journal,
                          const Knowledge& knowledge) {
  CaseResult result;
  result.verdict = Verdict::blocked;
  result.detail = order.configuration.blocked;
  result.output = order.configuration.blocked_output;
  result.ways_round = order.configuration.ways_round;
  result.diagnoses = diagnose(result, order.configuration.transport, knowledge);
  if (!result.detail.empty()) return result;
  if (!journal.started) {
    result.detail = "not run: the run ended before its suite began";
  } else if (journal.out_of_time) {
    result.detail = "not finished: the suite ran out of time (suite_timeout)";
  } else {
    result.detail = "not finished: its suite was interrupted, or could not go on";
  }
  return result;
}

bool any_verdict(const Results& results, bool (*counts)(Verdict)) {
  const bool wants_mpi =
      !results.absent_stacks.empty() || std::ranges::any_of(results.configurations, &Configuration::has_mpi,
                                                            &ConfigurationResults::configuration);
  for (const auto& [configuration, suites] : results.configurations) {
    if (wants_mpi && !configuration.has_mpi()) continue;
    for (const SuiteResults& suite : suites) {
      if (std::ranges::any_of(suite.cases, counts, &CaseResult::verdict)) return true;
    }
  }
  return false;
}

}  // namespace

bool SuiteResults::as_expected() const {
  return std::ranges::all_of(cases, &CaseResult::expected);
}

bool SuiteResults::anything_passed() const {
  return std::ranges::count(cases, Verdict::pass, &CaseResult::verdict) != 0;
}

SuiteResults& ConfigurationResults::suite(const std::string& name) {
  const auto found = std::ranges::find(
      suites, name, [](const SuiteResults& each) -> const std::string& { return each.job.suite; });
  if (found != suites.end()) return *found;
  suites.emplace_back().job.suite = name;
  return suites.back();
}

std::vector<Judgement> Results::judgements() const {
  std::vector<Judgement> all = acceptance;
  if (baseline) all.push_back(*baseline);
  return all;
}

std::vector<const CaseResult*> Results::all_cases() const {
  std::vector<const CaseResult*> all;
  for (const ConfigurationResults& configuration : configurations) {
    for (const SuiteResults& suite : configuration.suites) {
      for (const CaseResult& result : suite.cases) all.push_back(&result);
    }
  }
  return all;
}

bool Results::anything_passed() const {
  return any_verdict(*this, [](Verdict verdict) { return verdict == Verdict::pass; });
}

ExitStatus Results::exit_status() const {
  const bool tested =
      any_verdict(*this, was_tested) || std::ranges::any_of(all_cases(), is_failure, &CaseResult::verdict);
  bool unexpected = false;
  for (const CaseResult* result : all_cases()) {
    if (result->required && !result->expected) return kUnexpected;

    unexpected = unexpected || !result->expected;
  }
  if (!unmet_requirements.empty() || (tested && unexpected)) return kUnexpected;
  if (!std::ranges::all_of(acceptance, &Judgement::is_met)) return kUnexpected;
  if (baseline && !baseline->is_met) return shares_nothing_with_baseline ? kNothingTested : kUnexpected;
  return anything_passed() ? kAsExpected : kNothingTested;
}

SuiteResults collect_suite(const WorkOrder& order, const fs::path& job_folder, const Knowledge& knowledge,
                           Unstarted unstarted) {
  Journal::Contents journal = Journal(job_folder).read();
  SuiteResults suite{order.job, journal.finished, {}};
  const PlannedCase launch{order.job.launch_case()};
  const bool has_launch_result = order.job.cases.empty() || journal.results.contains(launch.name);

  CaseResult missing = missing_result(order, journal, knowledge);
  const bool left_out = !journal.started && unstarted == Unstarted::left_out;
  if (left_out && order.configuration.blocked.empty())
    missing.detail = "not run: ctest was told to leave its suite out";
  const bool can_launch = order.configuration.set_up_command.empty();
  const auto add = [&](const PlannedCase& planned) {
    const std::string& name = planned.name;
    const auto found = journal.results.find(name);
    CaseResult& result = suite.cases.emplace_back(found != journal.results.end() ? found->second : missing);
    if (found == journal.results.end()) {
      result.name = name;
      // The probe has made just their launch.
      if (name == "bootstrap/start" || name == "bootstrap/world/of_2")
        result.verdict = order.configuration.start_verdict;
      result.reproduce = !can_launch           ? order.configuration.set_up_command
                         : &planned == &launch ? reproducer(order, {})
                                               : reproducer_of(order, planned);
    }
    result.section = planned.section;
    result.calls = planned.calls;
    result.advice = planned.advice;
    apply_expectations(result, order.configuration, order.strict);
    if (left_out) result.expected = !result.required;
  };
  std::ranges::for_each(order.job.cases, add);
  if (has_launch_result) add(launch);
  // Passes are not final until the job ends: it may be stuck in MPI_Finalize, or have cases to run again.
  if (journal.started && !journal.finished && suite.as_expected()) {
    std::erase_if(suite.cases,
                  [&](const CaseResult& result) { return result.name == order.job.launch_case(); });
    journal.results.erase(order.job.launch_case());
    add(launch);
  }
  return suite;
}

Results collect_results(const Plan& plan, const fs::path& out, const Knowledge& knowledge,
                        Unstarted unstarted) {
  Results results{{}, plan.unmet_requirements, plan.absent_stacks, plan.seed};
  if (plan.shard.count != 0) results.shard = plan.shard;
  for (const Configuration& configuration : plan.configurations)
    results.configurations.push_back({configuration, {}});
  for (const Job& job : plan.jobs) {
    results.level = job.level;
    results.configurations.at(job.configuration)
        .suites.push_back(collect_suite(work_order(plan, job), out / job.folder, knowledge, unstarted));
  }
  return results;
}

}  // namespace gamut
