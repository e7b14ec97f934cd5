#include "harness/work/job_state.h"

#include "harness/judge/identify.h"
#include "harness/model/results.h"

namespace gamut {

JobState::JobState(const WorkOrder& order, const DataFiles& data, const SchedulerPorts& ports)
    : order_(order), data_(data), ports_(ports) {
  for (const PlannedCase& each : order.job.cases) planned_[each.name] = &each;
}

Transcript JobState::launch(int ranks, const Strings& cases, const LaunchHooks& hooks) {
  Transcript transcript = ports_.launch(ranks, cases, hooks);
  if (transcript.ending == Ending::interrupted || transcript.ending == Ending::out_of_time) is_over_ = true;
  return transcript;
}

CaseResult JobState::identified(CaseResult result) const {
  if (const auto found = planned_.find(result.name); found != planned_.end())
    result = with_listing(std::move(result), *found->second);
  identify(result, order_.configuration, data_);
  return result;
}

void JobState::record(CaseResult result) {
  if (const auto earlier = earlier_failures_.find(result.name); earlier != earlier_failures_.end())
    add_failures_of(earlier->second, result);
  result = identified(std::move(result));
  if (result.verdict != Verdict::pass && result.reproduce.empty())
    result.reproduce = reproducer_of({result.name});
  results_[result.name] = result;
  ports_.record(result);
}

void JobState::add_to_record(const CaseResult& result) {
  const auto earlier = results_.find(result.name);
  if (earlier == results_.end() || earlier->second.verdict == Verdict::pass) return record(result);
  record(with_later_failures(earlier->second, result));
}

void JobState::record_launch_failure(CaseResult failure, const Strings& cases) {
  failure.name = order_.job.launch_case();
  failure.reproduce = reproducer_of(cases);
  add_to_record(failure);
}

void JobState::keep_failures_for_rerun(const CaseResult& result) {
  CaseResult kept = passed_case();
  kept.output = result.output;
  for (const Failure& failure : result.failures) {
    if (failure.kind != FailureKind::printed_error) kept.failures.push_back(failure);
  }
  if (!kept.failures.empty()) earlier_failures_.emplace(result.name, kept);
}

}  // namespace gamut
