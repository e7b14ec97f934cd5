#include "harness/work/worker.h"

#include <csignal>

#include "harness/batch/allocation.h"
#include "harness/judge/full_disk.h"
#include "harness/judge/workarounds.h"
#include "harness/record/journal.h"
#include "harness/record/kept_results.h"
#include "harness/support/interrupt.h"
#include "harness/work/scheduler.h"

namespace gamut {
namespace {

class Worker {
 public:
  Worker(const WorkOrder& order, const fs::path& folder, const DataFiles& data)
      : order_(order),
        folder_(folder),
        data_(data.with_harmless(order.limits.harmless)),
        journal_(folder, order.configuration.launch.recipe.secrets()) {}

  // The first case that fails with each diagnosis then runs again, with the workarounds of that diagnosis.
  void run() {
    std::map<std::string, CaseResult> results;
    run(order_, [&](const CaseResult& result) {
      results[result.name] = result;
      journal_.append(result);
    });
    std::set<Strings> tried;
    for (const PlannedCase& planned : order_.job.cases) {
      const auto found = results.find(planned.name);
      if (found == results.end() || !fails_steadily(found->second) ||
          !tried.insert(found->second.diagnoses).second)
        continue;
      try_workarounds_for(planned, found->second);
    }
    const auto launch = results.find(order_.job.launch_case());
    if (launch != results.end() && fails_steadily(launch->second) &&
        !tried.contains(launch->second.diagnoses))
      try_workarounds_for(order_.job.cases.front(), launch->second);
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
      const CaseList chosen = cases_named(order.job, cases);
      LaunchRequest request{
          recipe_for(order, chosen), order.job.binary, ranks, cases, order.limits, deadline_,
          folder_ / kLogName};
      request.kept_files = folder_ / "files";
      for (const PlannedCase* planned : chosen) {
        if (planned->traits.tests_launcher) request.launcher_cases.push_back(planned->name);
      }
      Transcript transcript = launch(request, stamping);
      stamp_libraries(transcript);
      // The batch system's signal may reach the ranks long before it reaches this process.
      if (transcript.ending != Ending::complete && allocation_has_ended(data_.launchers)) {
        transcript.ending = Ending::interrupted;
        transcript.first_to_die.reset();
        raise(SIGTERM);
      }
      return transcript;
    };
    ports.record = [&](CaseResult result) {
      result.nodes = order.configuration.launch.recipe.hosts;
      blame_full_disk(result, order.limits, data_);
      record(result);
    };
    run_cases(order, data_, ports);
  }

  void stamp_libraries(const Transcript& transcript) {
    Stamps added;
    for (const auto& [connection, rank] : transcript.ranks) {
      for (const std::string& library : rank.libraries) {
        if (stamps_.contains(library)) continue;
        stamps_[library] = content_stamp(library);
        added[library] = stamps_[library];
      }
    }
    append_stamps(folder_, added, order_.configuration.launch.recipe.secrets());
  }

  static bool fails_steadily(const CaseResult& result) {
    return is_failure(result.verdict) && !result.known.intermittent;
  }

  Verdict verdict_alone(const PlannedCase& planned, const Environment& workaround) {
    WorkOrder alone = order_;
    alone.job.cases = {planned};
    alone.configuration.launch.recipe.set(workaround);
    std::map<std::string, Verdict> verdicts{{planned.name, Verdict::blocked}};
    run(alone, [&](const CaseResult& result) { verdicts[result.name] = result.verdict; });
    const auto of_launch = verdicts.find(alone.job.launch_case());
    return of_launch != verdicts.end() ? of_launch->second : verdicts.at(planned.name);
  }

  void try_workarounds_for(const PlannedCase& planned, CaseResult result) {
    const std::vector<Environment> workarounds =
        workarounds_for(result.diagnoses, order_.configuration, data_);
    // If the case passes alone anyway, a pass says nothing of a workaround.
    if (workarounds.empty() || pending_interrupt() != 0 || is_out_of_time() ||
        !is_failure(verdict_alone(planned, {})))
      return;
    result.workarounds = try_workarounds(
        workarounds, [&](const Environment& workaround) { return verdict_alone(planned, workaround); });
    if (pending_interrupt() == 0) journal_.append(result);
  }

  const WorkOrder& order_;
  const fs::path& folder_;
  DataFiles data_;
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
  if (order.configuration.probe.no_device_cases.empty()) return;
  for (const PlannedCase& planned : order.job.cases) {
    if (!planned.needs_gpu_aware_mpi) continue;
    CaseResult result = with_listing(unsupported_case(order.configuration.probe.no_device_cases), planned);
    result.reproduce = reproducer(order, {&planned});
    journal.append(result);
  }
  std::erase_if(order.job.cases, [](const PlannedCase& planned) { return planned.needs_gpu_aware_mpi; });
}

}  // namespace

void work(const WorkOrder& order, const fs::path& folder, const DataFiles& data) {
  const Journal journal(folder, order.configuration.launch.recipe.secrets());
  WorkOrder left = start(order, journal, folder / kLogName);
  if (order.configuration.is_blocked()) return journal.finish();
  settle_device_cases(left, journal);
  if (left.job.cases.empty()) return journal.finish();

  Worker worker(left, folder, data);
  try {
    worker.run();
  } catch (const std::runtime_error& error) {
    CaseResult failure = blocked_case(std::string("Gamut could not launch: ") + error.what());
    failure.name = order.job.launch_case();
    failure.reproduce = reproducer(order, {});
    return journal.append(failure);
  }
  if (pending_interrupt() != 0) return;
  if (worker.is_out_of_time()) return journal.run_out_of_time();
  journal.finish();
}

}  // namespace gamut
