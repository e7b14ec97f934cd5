#include "harness/work/worker.h"

#include <csignal>

#include "harness/judge/full_disk.h"
#include "harness/plan/allocation.h"
#include "harness/plan/reproducer.h"
#include "harness/record/journal.h"
#include "harness/record/stamps.h"
#include "harness/support/interrupt.h"
#include "harness/work/scheduler.h"
#include "harness/work/way_round.h"

namespace gamut {
namespace {

class Worker {
 public:
  Worker(const WorkOrder& order, const fs::path& folder, const Knowledge& knowledge)
      : order_(order),
        folder_(folder),
        knowledge_(knowledge.with_harmless(order.limits.harmless)),
        journal_(folder, order.configuration.launch.secrets()) {}

  // The first case that fails with each diagnosis then runs again, with what is known to avoid it.
  void run() {
    std::map<std::string, CaseResult> results;
    run(order_, [&](const CaseResult& result) { journal_.append(results[result.name] = result); });
    std::set<Strings> tried;
    for (const PlannedCase& planned : order_.job.cases) {
      const auto found = results.find(planned.name);
      if (found == results.end() || !fails_steadily(found->second) ||
          !tried.insert(found->second.diagnoses).second)
        continue;
      try_ways_round(planned, found->second);
    }
    const auto launch = results.find(order_.job.launch_case());
    if (launch != results.end() && fails_steadily(launch->second) &&
        !tried.contains(launch->second.diagnoses))
      try_ways_round(order_.job.cases.front(), launch->second);
  }

  bool is_out_of_time() const { return Clock::now() > deadline_; }

 private:
  void run(const WorkOrder& order, const std::function<void(const CaseResult&)>& record) {
    SchedulerPorts ports;
    ports.launch = [&](int ranks, const Strings& cases, const LaunchHooks& hooks) {
      // A case's result is recorded as soon as it ends, and must not be on disk before its libraries are.
      LaunchHooks stamping = hooks;
      stamping.case_ended = [&](const Transcript& so_far, std::size_t index) {
        stamp_libraries(so_far);
        hooks.case_ended(so_far, index);
      };
      Transcript transcript = launch({recipe_for(order, cases), order.job.binary, ranks, cases, order.limits,
                                      deadline_, folder_ / kLogName, Seconds::max(), folder_ / "files"},
                                     stamping);
      stamp_libraries(transcript);
      // The batch system's signal may reach the ranks long before it reaches this process.
      if (transcript.ending != Ending::complete && allocation_has_ended(knowledge_.launchers)) {
        transcript.ending = Ending::interrupted;
        transcript.first_to_die.reset();
        raise(SIGTERM);
      }
      return transcript;
    };
    ports.record = [&](CaseResult result) {
      result.nodes = order.configuration.launch.hosts;
      blame_full_disk(result, order.limits, knowledge_);
      record(result);
    };
    run_cases(order, knowledge_, ports);
  }

  void stamp_libraries(const Transcript& transcript) {
    Stamps added;
    for (const auto& [connection, rank] : transcript.ranks) {
      for (const std::string& library : rank.libraries) {
        if (!stamps_.contains(library)) stamps_[library] = added[library] = content_stamp(library);
      }
    }
    append_stamps(folder_, added, order_.configuration.launch.secrets());
  }

  static bool fails_steadily(const CaseResult& result) {
    return is_failure(result.verdict) && !result.known.intermittent;
  }

  // The gravest of the case's verdict and its launch's.
  Verdict verdict_alone(const PlannedCase& planned, const Environment& way) {
    WorkOrder alone = order_;
    alone.job.cases = {planned};
    alone.configuration.launch.set(way);
    std::map<std::string, Verdict> verdicts{{planned.name, Verdict::blocked}};
    run(alone, [&](const CaseResult& result) { verdicts[result.name] = result.verdict; });
    const auto of_launch = verdicts.find(alone.job.launch_case());
    return of_launch != verdicts.end() ? of_launch->second : verdicts.at(planned.name);
  }

  void try_ways_round(const PlannedCase& planned, CaseResult result) {
    const std::vector<Environment> ways = ways_round(result.diagnoses, order_.configuration, knowledge_);
    // If the case passes alone anyway, a pass says nothing of a way round.
    if (ways.empty() || pending_interrupt() != 0 || is_out_of_time() ||
        !is_failure(verdict_alone(planned, {})))
      return;
    result.ways_round = try_ways(ways, [&](const Environment& way) { return verdict_alone(planned, way); });
    if (pending_interrupt() == 0) journal_.append(result);
  }

  const WorkOrder& order_;
  const fs::path& folder_;
  Knowledge knowledge_;
  Journal journal_;
  Stamps stamps_ = read_stamps(folder_);
  Clock::time_point deadline_ =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(order_.limits.suite_seconds));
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

// The ranks would go by the MPI's own claim, so these cases are not launched.
void settle_device_cases(WorkOrder& order, const Journal& journal) {
  if (order.configuration.no_device_cases.empty()) return;
  for (const PlannedCase& planned : order.job.cases) {
    if (!planned.needs_gpu_aware_mpi) continue;
    CaseResult result;
    result.name = planned.name;
    result.verdict = Verdict::unsupported;
    result.detail = order.configuration.no_device_cases;
    result.reproduce = reproducer_of(order, planned);
    journal.append(result);
  }
  std::erase_if(order.job.cases, [](const PlannedCase& planned) { return planned.needs_gpu_aware_mpi; });
}

}  // namespace

void work(const WorkOrder& order, const fs::path& folder, const Knowledge& knowledge) {
  const Journal journal(folder, order.configuration.launch.secrets());
  WorkOrder left = start(order, journal, folder / kLogName);
  if (!order.configuration.blocked.empty()) return journal.finish();
  settle_device_cases(left, journal);
  if (left.job.cases.empty()) return journal.finish();

  Worker worker(left, folder, knowledge);
  try {
    worker.run();
  } catch (const std::runtime_error& error) {
    CaseResult failure;
    failure.name = order.job.launch_case();
    failure.detail = std::string("Gamut could not launch: ") + error.what();
    failure.reproduce = reproducer(order, {});
    return journal.append(failure);
  }
  if (pending_interrupt() != 0) return;
  worker.is_out_of_time() ? journal.run_out_of_time() : journal.finish();
}

}  // namespace gamut
