#include "harness/work/worker.h"

#include "harness/judge/identify.h"
#include "harness/judge/workarounds.h"
#include "harness/record/journal.h"
#include "harness/support/interrupt.h"
#include "harness/work/parts.h"
#include "harness/work/repeats.h"
#include "harness/work/side_by_side.h"

namespace gamut {
namespace {

bool fails_steadily(const CaseResult& result) {
  return is_failure(result.verdict) && !result.known.intermittent;
}

// Each launch of such a job counts on having the memory or the links to itself.
bool needs_machine(const Job& job) {
  return job.has_case_with(&CaseTraits::fills_memory) || job.has_case_with(&CaseTraits::times_links);
}

class Worker {
 public:
  Worker(const WorkOrder& order, const fs::path& folder, const DataFiles& data, const fs::path& core_pool)
      : order_(order),
        may_split_(!core_pool.empty() && !needs_machine(order.job)),
        data_(data.with_harmless(order.limits.harmless)),
        budget_(Seconds(order.limits.suite_seconds)),
        workplace_{folder, data_, budget_, core_pool, expected_cost(order.job, order.configuration)},
        journal_(folder, order.configuration.launch.recipe.secrets()) {}

  void run() {
    run_tasks(runs_of_parts(order_, [](const CaseResult& result) { return result; }), workplace_);
    run_tasks(trials_of_workarounds(), workplace_);
  }

  void repeat(SoakRound round) {
    Repeats repeats(order_, round);
    while (pending_interrupt() == 0 && !budget_.is_spent()) {
      const std::map<std::string, CaseResult> so_far = journal_.read().results;
      const auto added_up = [&](const CaseResult& result) {
        CaseResult total = with_more_runs(so_far.at(result.name), result, pending_interrupt() != 0);
        identify(total, order_.configuration, data_);
        return total;
      };
      const std::vector<WorkOrder> orders = repeats.next_orders(so_far);
      if (orders.empty()) return;
      for (const WorkOrder& order : orders) run_tasks(runs_of_parts(order, added_up), workplace_);
    }
  }

  // The journal then says how the work ended.
  void carry_out(const std::function<void()>& task) const {
    try {
      task();
    } catch (const std::runtime_error& error) {
      CaseResult failure = blocked_case(std::string("Gamut could not launch: ") + error.what());
      failure.name = order_.job.launch_case();
      failure.reproduce = reproducer(order_, {});
      return record_launch_failure(failure);
    }
    if (pending_interrupt() != 0) return;
    if (budget_.is_spent()) return journal_.run_out_of_time();
    journal_.finish();
  }

 private:
  // Any part may fail outside its cases. No part's failure may hide another's, so they are added up.
  void record_launch_failure(CaseResult failure) const {
    const FileLock one_part_at_a_time(workplace_.folder / "launch.lock");
    const Journal::Contents so_far = journal_.read();
    if (const auto earlier = so_far.results.find(failure.name); earlier != so_far.results.end()) {
      failure = with_later_failures(earlier->second, failure);
      identify(failure, order_.configuration, data_);
    }
    journal_.append(failure);
  }

  static WorkOrder narrowed(WorkOrder order, std::vector<PlannedCase> cases) {
    order.job.cases = std::move(cases);
    return order;
  }

  // The tasks refer to `order`. The journal gets what `completed` makes of each case's result.
  std::vector<Task> runs_of_parts(const WorkOrder& order,
                                  const std::function<CaseResult(const CaseResult&)>& completed) const {
    const auto record = [=, this](const CaseResult& result) {
      if (result.name == order_.job.launch_case()) return record_launch_failure(result);
      journal_.append(completed(result));
    };
    std::vector<Task> tasks;
    for (const Part& part : may_split_ ? parts_of(order) : std::vector{Part{order.job.cases}}) {
      const auto run = [=, &order](PartRunner& runner) { runner.run(narrowed(order, part.cases), record); };
      tasks.push_back({run, part.expects_hang ? kPartWithHang : kPartOfCases});
    }
    return tasks;
  }

  // The first case that fails with each diagnosis runs again, with the workarounds of that diagnosis.
  std::vector<Task> trials_of_workarounds() const {
    const std::map<std::string, CaseResult> results = journal_.read().results;
    std::set<Strings> tried;
    std::vector<Task> tasks;
    const auto add_trial = [&](const std::string& failed_case, const PlannedCase& planned) {
      const auto found = results.find(failed_case);
      if (found == results.end()) return;
      const CaseResult& result = found->second;
      if (!fails_steadily(result) || !tried.insert(result.diagnoses).second ||
          workarounds_for(result.diagnoses, order_.configuration, data_).empty())
        return;
      tasks.push_back({[=, this](PartRunner& runner) { try_workarounds_for(planned, result, runner); },
                       kPartOfWorkarounds});
    };
    for (const PlannedCase& planned : order_.job.cases) add_trial(planned.name, planned);
    add_trial(order_.job.launch_case(), order_.job.cases.front());
    return tasks;
  }

  Verdict verdict_alone(const PlannedCase& planned, const Environment& workaround, PartRunner& runner) const {
    WorkOrder alone = narrowed(order_, {planned});
    alone.configuration.launch.recipe.set(workaround);
    std::map<std::string, Verdict> verdicts{{planned.name, Verdict::blocked}};
    runner.run(alone, [&](const CaseResult& result) { verdicts[result.name] = result.verdict; });
    const auto of_launch = verdicts.find(alone.job.launch_case());
    return of_launch != verdicts.end() ? of_launch->second : verdicts.at(planned.name);
  }

  void try_workarounds_for(const PlannedCase& planned, CaseResult result, PartRunner& runner) const {
    const auto verdict_with = [&](const Environment& workaround) {
      return verdict_alone(planned, workaround, runner);
    };
    // If the case passes alone anyway, a pass says nothing of a workaround.
    if (!is_failure(verdict_with({}))) return;
    result.workarounds =
        try_workarounds(workarounds_for(result.diagnoses, order_.configuration, data_), verdict_with);
    if (pending_interrupt() == 0) journal_.append(result);
  }

  const WorkOrder& order_;
  bool may_split_;
  DataFiles data_;
  TimeBudget budget_;
  Workplace workplace_;
  Journal journal_;
};

// A case that was cut off after a failure is `blocked`, but must not get the chance to pass.
bool stands(const CaseResult& result) {
  return is_failure(result.verdict) || std::ranges::count(result.failures, "", &Failure::known_defect) != 0;
}

// After an interruption, a failure stands. A pass is kept, but runs again: its launch did not get to its end,
// where a stack may yet complain.
WorkOrder start(WorkOrder order, const Journal& journal, const fs::path& log) {
  const Journal::Contents earlier = journal.read();
  std::vector<CaseResult> kept;
  for (const auto& [case_name, result] : earlier.results) {
    if (earlier.resumes && (was_tested(result.verdict) || stands(result))) kept.push_back(result);
  }
  std::erase_if(order.job.cases, [&](const PlannedCase& planned) {
    return earlier.resumes && earlier.results.contains(planned.name) &&
           stands(earlier.results.at(planned.name));
  });
  journal.start(kept);
  if (!earlier.resumes) replace_file(log, "");
  return order;
}

// The ranks would go by the MPI's own claim, so device cases that it cannot serve are not launched either.
std::string reason_not_to_launch(const PlannedCase& planned, const Configuration& configuration) {
  const std::string& no_device_cases = configuration.probe.no_device_cases;
  return planned.needs_gpu_aware_mpi && !no_device_cases.empty() ? no_device_cases : planned.withheld;
}

void settle_unlaunched_cases(WorkOrder& order, const Journal& journal) {
  std::vector<PlannedCase> launched;
  for (const PlannedCase& planned : order.job.cases) {
    const std::string reason = reason_not_to_launch(planned, order.configuration);
    if (reason.empty()) {
      launched.push_back(planned);
      continue;
    }
    CaseResult result = with_listing(unsupported_case(reason), planned);
    result.reproduce = reproducer(order, {&planned});
    journal.append(result);
  }
  order.job.cases = launched;
}

}  // namespace

void work(const WorkOrder& order, const fs::path& folder, const DataFiles& data, const fs::path& core_pool) {
  const Journal journal(folder, order.configuration.launch.recipe.secrets());
  gather_logs(folder);
  WorkOrder left = start(order, journal, folder / kLogName);
  if (order.configuration.is_blocked()) return journal.finish();
  settle_unlaunched_cases(left, journal);
  if (left.job.cases.empty()) return journal.finish();
  Worker worker(left, folder, data, core_pool);
  worker.carry_out([&] { worker.run(); });
}

void soak(const WorkOrder& order, SoakRound round, const fs::path& folder, const DataFiles& data,
          const fs::path& core_pool) {
  const Journal journal(folder, order.configuration.launch.recipe.secrets());
  const Journal::Contents earlier = journal.read();
  if (!earlier.finished || order.configuration.is_blocked()) return;
  std::vector<CaseResult> kept;
  for (const auto& [case_name, result] : earlier.results)
    kept.push_back(case_name == order.job.launch_case() ? result : with_first_run_counted(result));
  journal.start(kept);
  WorkOrder longer = order;
  longer.limits.suite_seconds = std::min(order.limits.suite_seconds * round.runs, kLongestSoak.count());
  Worker worker(longer, folder, data, core_pool);
  worker.carry_out([&] { worker.repeat(round); });
}

}  // namespace gamut
