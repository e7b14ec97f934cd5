#include "harness/record/collect.h"

#include "harness/judge/excuse.h"
#include "harness/judge/identify.h"
#include "harness/judge/status.h"
#include "harness/launch/job_recipe.h"
#include "harness/record/journal.h"
#include "harness/record/kept_results.h"

namespace gamut {
namespace {

CaseResult missing_result(const WorkOrder& order, const Journal::Contents& journal) {
  if (order.configuration.is_blocked()) return blocked_case(order.configuration.probe.failure);
  if (!journal.started) return blocked_case("not run: the run ended before its suite began");
  if (journal.out_of_time) return blocked_case("not finished: the suite ran out of time (suite_timeout)");
  return blocked_case("not finished: its suite was interrupted, or could not go on");
}

// The probe made the same launch as these cases would, so its failure to start is theirs.
CaseResult with_failure_to_start(CaseResult result, Verdict start_verdict) {
  if (!is_failure(start_verdict)) return result;
  Failure failure{.text = std::exchange(result.detail, "")};
  if (start_verdict == Verdict::crash) failure.kind = FailureKind::crash;
  if (start_verdict == Verdict::hang) failure.kind = FailureKind::hang;
  result.verdict = Verdict::pass;
  result.add(failure);
  return result;
}

// The cause cannot be the right one if the case failed in the same way with each of its workarounds.
bool is_ruled_out(const Diagnosis& diagnosis, const std::vector<TriedWorkaround>& workarounds,
                  Verdict verdict) {
  bool was_tried = false;
  for (const TriedWorkaround& tried : workarounds) {
    if (std::ranges::count(diagnosis.workarounds, tried.environment, &Workaround::environment) == 0) continue;
    if (tried.verdict != verdict) return false;
    was_tried = true;
  }
  return was_tried;
}

// Only the first case with each list of diagnoses tries the workarounds, and it speaks for the others.
void drop_ruled_out_causes(std::vector<CaseResult>& cases, const Configuration& configuration,
                           const DataFiles& data) {
  std::map<Strings, Strings> remaining;
  for (const CaseResult& result : cases) {
    if (result.workarounds.empty()) continue;
    const Verdict verdict =
        !configuration.is_blocked() ? result.verdict : configuration.probe.failure.verdict;
    Strings& ids = remaining[result.diagnoses] = result.diagnoses;
    std::erase_if(ids, [&](const std::string& id) {
      const Diagnosis* diagnosis = data.find_diagnosis(id);
      return diagnosis != nullptr && is_ruled_out(*diagnosis, result.workarounds, verdict);
    });
  }
  for (CaseResult& result : cases) {
    if (remaining.contains(result.diagnoses)) result.diagnoses = remaining.at(result.diagnoses);
  }
}

}  // namespace

SuiteResults collect_suite(const WorkOrder& order, const fs::path& job_folder, const DataFiles& data,
                           Unstarted unstarted) {
  Journal::Contents journal = Journal(job_folder).read();
  SuiteResults suite{order.job, journal.finished, {}};
  const PlannedCase launch{order.job.launch_case()};
  const bool has_launch_result = order.job.cases.empty() || journal.results.contains(launch.name);

  CaseResult missing = missing_result(order, journal);
  const bool left_out = !journal.started && unstarted == Unstarted::left_out;
  if (left_out && !order.configuration.is_blocked())
    missing.detail = "not run: ctest was told to leave its suite out";
  const StartFailure& start_failure = order.configuration.probe.failure;
  const auto add = [&](const PlannedCase& planned) {
    const auto found = journal.results.find(planned.name);
    CaseResult result = with_listing(found != journal.results.end() ? found->second : missing, planned);
    if (found == journal.results.end()) {
      if (planned.traits.tests_start) result = with_failure_to_start(result, start_failure.verdict);
      identify(result, order.configuration, data);
      const CaseList cases = &planned == &launch ? CaseList() : CaseList{&planned};
      result.reproduce = start_failure.command.empty() ? reproducer(order, cases) : start_failure.command;
    }
    excuse(result, order.configuration, {order.strict, left_out});
    suite.cases.push_back(std::move(result));
  };
  std::ranges::for_each(order.job.cases, add);
  if (has_launch_result) add(launch);
  // Passes are not final until the job ends: it may be stuck in MPI_Finalize, or have cases to run again.
  if (journal.started && !journal.finished && !conclusion_of(suite).has_unexpected) {
    std::erase_if(suite.cases,
                  [&](const CaseResult& result) { return result.name == order.job.launch_case(); });
    journal.results.erase(order.job.launch_case());
    add(launch);
  }
  drop_ruled_out_causes(suite.cases, order.configuration, data);
  return suite;
}

Results collect_results(const Plan& plan, const fs::path& out, const DataFiles& data, Unstarted unstarted) {
  Results results{{plan.unmet_requirements, plan.absent_stacks, plan.seed}};
  results.shard = plan.shard;
  results.left_out = plan.left_out;
  results.origin = plan.origin;
  for (const Configuration& configuration : plan.configurations)
    results.configurations.push_back({configuration});
  for (const Job& job : plan.jobs) {
    results.level = job.level;
    auto& [configuration, suites, stamps] = results.configurations.at(job.configuration);
    suites.push_back(collect_suite(work_order(plan, job), out / job.folder, data, unstarted));
    stamps.merge(read_stamps(out / job.folder));
  }
  return results;
}

}  // namespace gamut
