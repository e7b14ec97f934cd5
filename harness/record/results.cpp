#include "harness/record/results.h"

#include "harness/judge/excuse.h"
#include "harness/judge/identify.h"
#include "harness/plan/reproducer.h"
#include "harness/record/journal.h"
#include "harness/record/stamps.h"

namespace gamut {
namespace {

CaseResult missing_result(const WorkOrder& order, const Journal::Contents& journal) {
  CaseResult result;
  result.verdict = Verdict::blocked;
  result.detail = order.configuration.blocked;
  result.output = order.configuration.blocked_output;
  result.ways_round = order.configuration.ways_round;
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

// The probe made the same launch as these cases would, so its failure to start is theirs.
CaseResult with_failure_to_start(CaseResult result, Verdict start_verdict) {
  const bool is_about_start = result.name == "bootstrap/start" || result.name == "bootstrap/world/of_2";
  if (!is_about_start || !is_failure(start_verdict)) return result;
  Failure failure{.text = std::exchange(result.detail, "")};
  if (start_verdict == Verdict::crash) failure.kind = FailureKind::crash;
  if (start_verdict == Verdict::hang) failure.kind = FailureKind::hang;
  result.verdict = Verdict::pass;
  result.add(failure);
  return result;
}

// The cause cannot be the right one if the case failed in the same way with each of its workarounds.
bool is_ruled_out(const Diagnosis& diagnosis, const std::vector<TriedWay>& ways, Verdict verdict) {
  bool was_tried = false;
  for (const TriedWay& tried : ways) {
    if (std::ranges::count(diagnosis.ways_round, tried.environment, &WayRound::environment) == 0) continue;
    if (tried.verdict != verdict) return false;
    was_tried = true;
  }
  return was_tried;
}

// Only the first case with each list of diagnoses tries the workarounds, and it speaks for the others.
void drop_ruled_out_causes(std::vector<CaseResult>& cases, const Configuration& configuration,
                           const Knowledge& knowledge) {
  std::map<Strings, Strings> remaining;
  for (const CaseResult& result : cases) {
    if (result.ways_round.empty()) continue;
    const Verdict verdict = configuration.blocked.empty() ? result.verdict : configuration.start_verdict;
    Strings& ids = remaining[result.diagnoses] = result.diagnoses;
    std::erase_if(ids, [&](const std::string& id) {
      const Diagnosis* diagnosis = knowledge.find_diagnosis(id);
      return diagnosis != nullptr && is_ruled_out(*diagnosis, result.ways_round, verdict);
    });
  }
  for (CaseResult& result : cases) {
    if (remaining.contains(result.diagnoses)) result.diagnoses = remaining.at(result.diagnoses);
  }
}

}  // namespace

Conclusion SuiteResults::conclusion() const {
  Conclusion all;
  for (const CaseResult& result : cases) all.add(result);
  return all;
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

Conclusion Results::conclusion() const {
  std::vector<Conclusion> of_cases(configurations.size());
  for (std::size_t i = 0; i < configurations.size(); ++i) {
    for (const SuiteResults& suite : configurations[i].suites) of_cases[i].add(suite.conclusion());
  }
  return conclusion(of_cases);
}

Conclusion Results::conclusion(const std::vector<Conclusion>& of_cases) const {
  const bool wants_mpi =
      !absent_stacks.empty() ||
      std::ranges::any_of(configurations, &Configuration::has_mpi, &ConfigurationResults::configuration);
  Conclusion all;
  for (std::size_t i = 0; i < configurations.size(); ++i) {
    Conclusion own = of_cases.at(i);
    // Where there is an MPI to test, passes of the driver suite say nothing of it.
    if (wants_mpi && !configurations[i].configuration.has_mpi()) {
      own.has_pass = false;
      own.has_evidence = own.has_evidence && own.has_unexpected;
    }
    all.add(own);
  }
  const bool has_regressed = baseline && !baseline->is_met && !shares_nothing_with_baseline;
  all.add({.has_unmet = has_regressed || !unmet_requirements.empty() ||
                        !std::ranges::all_of(acceptance, &Judgement::is_met)});
  if (shares_nothing_with_baseline) all.has_pass = false;
  return all;
}

SuiteResults collect_suite(const WorkOrder& order, const fs::path& job_folder, const Knowledge& knowledge,
                           Unstarted unstarted) {
  Journal::Contents journal = Journal(job_folder).read();
  SuiteResults suite{order.job, journal.finished, {}};
  const PlannedCase launch{order.job.launch_case()};
  const bool has_launch_result = order.job.cases.empty() || journal.results.contains(launch.name);

  CaseResult missing = missing_result(order, journal);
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
      result = with_failure_to_start(result, order.configuration.start_verdict);
      identify(result, order.configuration, knowledge);
      result.reproduce = !can_launch           ? order.configuration.set_up_command
                         : &planned == &launch ? reproducer(order, {})
                                               : reproducer_of(order, planned);
    }
    result.section = planned.section;
    result.calls = planned.calls;
    result.advice = planned.advice;
    result.uses_device = planned.needs_gpu_aware_mpi;
    excuse(result, order.configuration, {order.strict, left_out});
  };
  std::ranges::for_each(order.job.cases, add);
  if (has_launch_result) add(launch);
  // Passes are not final until the job ends: it may be stuck in MPI_Finalize, or have cases to run again.
  if (journal.started && !journal.finished && !suite.conclusion().has_unexpected) {
    std::erase_if(suite.cases,
                  [&](const CaseResult& result) { return result.name == order.job.launch_case(); });
    journal.results.erase(order.job.launch_case());
    add(launch);
  }
  drop_ruled_out_causes(suite.cases, order.configuration, knowledge);
  return suite;
}

std::vector<KnownDefect> listed_defects(const Configuration& configuration) {
  std::vector<KnownDefect> listed;
  for (const KnownDefect& entry : configuration.known_defects) {
    const bool needs_device = !entry.memory.empty() && !contains(entry.memory, "host");
    if (!configuration.blocked.empty() || (needs_device && !configuration.is_gpu_aware())) continue;
    auto defect = std::ranges::find(listed, entry.id, &KnownDefect::id);
    if (defect == listed.end()) {
      defect = listed.emplace(defect);
      defect->id = entry.id;
      defect->title = entry.title;
      defect->is_inherited = true;
    }
    defect->is_inherited = defect->is_inherited && entry.is_inherited;
    for (const FailureKind kind : entry.kinds) {
      if (!defect->has(kind)) defect->kinds.push_back(kind);
    }
  }
  return listed;
}

Results collect_results(const Plan& plan, const fs::path& out, const Knowledge& knowledge,
                        Unstarted unstarted) {
  Results results{{}, plan.unmet_requirements, plan.absent_stacks, plan.seed};
  if (plan.shard.count != 0) results.shard = plan.shard;
  results.left_out = plan.left_out;
  results.origin = plan.origin;
  for (const Configuration& configuration : plan.configurations)
    results.configurations.push_back({configuration, {}});
  for (const Job& job : plan.jobs) {
    results.level = job.level;
    auto& [configuration, suites] = results.configurations.at(job.configuration);
    suites.push_back(collect_suite(work_order(plan, job), out / job.folder, knowledge, unstarted));
    configuration.stamps.merge(read_stamps(out / job.folder));
  }
  return results;
}

}  // namespace gamut
