#include "harness/work/scheduler.h"

#include <deque>

#include "harness/judge/excuse.h"
#include "harness/judge/start_up.h"
#include "harness/judge/verdicts.h"
#include "harness/work/parts.h"
#include "harness/work/sampling.h"

namespace gamut {
namespace {

CaseResult renamed(CaseResult result, const std::string& name) {
  result.name = name;
  return result;
}

class Scheduler {
 public:
  Scheduler(const WorkOrder& order, const DataFiles& data, const SchedulerPorts& ports)
      : order_(order), job_(order, data, ports), tracer_(job_) {}

  void run() {
    for (const PlannedCase& planned : order_.job.cases) {
      const OptionalLibrary* library = order_.configuration.missing_library(planned.name);
      if (library == nullptr) continue;
      job_.record(renamed(
          library->problem.empty() ? unsupported_case(library->absent) : blocked_case(library->problem),
          planned.name));
    }
    const std::vector<SampledFamily> families = sampled_families(order_);
    std::set<std::string> outside_samples;
    for (const SampledFamily& family : families)
      outside_samples.insert(family.rest.begin(), family.rest.end());
    run_all([&](const std::string& name) { return !outside_samples.contains(name); });
    for (const SampledFamily& family : families) judge_by_sample(family, job_, tracer_);
    run_all([&](const std::string& name) { return outside_samples.contains(name); });
    tracer_.blame_suspects();
  }

 private:
  // Runs the chosen cases that have no result yet.
  void run_all(const std::function<bool(const std::string&)>& is_chosen) {
    for (auto [ranks, cases] : order_.job.cases_by_ranks()) {
      std::erase_if(cases,
                    [&](const std::string& name) { return !is_chosen(name) || job_.has_result(name); });
      ranks_ = ranks;
      run_group(cases);
    }
  }

  // All cases of a group take the same number of ranks.
  void run_group(const Strings& cases) {
    Strings shared;
    for (const std::string& name : cases) {
      if (runs_alone(job_.planned(name), order_.configuration)) {
        queue_.push_back({name});
      } else {
        shared.push_back(name);
      }
    }
    share_launches(shared);
    while (!job_.is_over() && !(queue_.empty() && unconfirmed_.empty())) {
      if (queue_.empty()) {
        Strings again;
        std::ranges::copy_if(cases, std::back_inserter(again),
                             [&](const std::string& name) { return unconfirmed_.contains(name); });
        unconfirmed_.clear();
        share_launches(again);
      }
      const Strings batch = std::move(queue_.front());
      queue_.pop_front();
      if (!batch.empty()) run_batch(batch);
    }
  }

  // Cases that time messages share a launch only with each other, since their ranks start MPI differently.
  void share_launches(const Strings& cases) {
    Strings timed;
    Strings others;
    for (const std::string& name : cases) {
      Strings& batch = job_.planned(name).traits.times_messages ? timed : others;
      batch.push_back(name);
    }
    queue_.push_front(timed);
    queue_.push_front(others);
  }

  // Each case is recorded as it ends, so that its result survives whatever happens to this process.
  Transcript launch_and_record(const Strings& cases) {
    LaunchHooks hooks = tracer_.hooks();
    hooks.case_ended = [&](const Transcript& so_far, std::size_t index) {
      if (job_.has_result(so_far.cases.at(index).name) || so_far.ends_on_purpose() ||
          judge_start(so_far, order_.configuration))
        return;
      job_.record(judge_case(so_far, index));
    };
    return job_.launch(ranks_, cases, hooks);
  }

  void run_batch(const Strings& batch) {
    const Transcript transcript = launch_and_record(batch);
    const bool case_owns_launch = batch.size() == 1 && job_.planned(batch[0]).owns_launch;
    if (const auto failure = judge_start(transcript, order_.configuration)) {
      if (case_owns_launch) return job_.add_to_record(renamed(*failure, batch[0]));
      return abandon(batch, *failure);
    }
    if (transcript.cases.empty())
      return abandon(batch, blocked_case("the ranks ran none of the cases that they were given"));
    if (transcript.ends_on_purpose()) return job_.record(judge_status(transcript));

    std::vector<CaseResult> ran;
    Strings ran_names;
    Strings not_begun = batch;
    for (std::size_t index = 0; index < transcript.cases.size(); ++index) {
      const CaseResult result = judge_case(transcript, index);
      std::erase(not_begun, result.name);
      const bool was_cut_short =
          job_.is_over() && broken_case(transcript) == index && result.verdict == Verdict::blocked;
      if (was_cut_short && job_.has_result(result.name)) continue;
      job_.record(result);
      if (!transcript.cases[index].skip_reason.empty() && !is_failure(result.verdict)) continue;
      ran.push_back(result);
      ran_names.push_back(result.name);
    }
    queue_.push_front(not_begun);
    if (const auto failure = judge_finish(transcript); failure && !job_.is_over()) {
      if (case_owns_launch) {
        job_.add_to_record(renamed(*failure, batch[0]));
      } else {
        job_.record_launch_failure(*failure, ran_names);
      }
    }
    const Reruns reruns = tracer_.trace(transcript, ran);
    queue_.insert(queue_.begin(), reruns.batches.begin(), reruns.batches.end());
    unconfirmed_.insert(reruns.together.begin(), reruns.together.end());
    follow_up(ran, broken_case(transcript).has_value());
  }

  void follow_up(const std::vector<CaseResult>& ran, bool launch_broke_off) {
    Strings before;
    for (const CaseResult& result : ran) {
      // A launch that broke off may never have got to print what its earlier cases caused.
      if (launch_broke_off && result.verdict == Verdict::pass &&
          job_.result(result.name).verdict == Verdict::pass)
        unconfirmed_.insert(result.name);
      if (is_failure(result.verdict) && !before.empty()) try_alone(job_.identified(result), before);
      before.push_back(result.name);
    }
  }

  void abandon(const Strings& batch, const CaseResult& failure) {
    if (!job_.is_over()) job_.record_launch_failure(failure, {});
    for (const std::string& name : batch) {
      CaseResult blocked = renamed(failure, name);
      blocked.verdict = Verdict::blocked;
      blocked.failures.clear();
      if (!job_.has_result(name)) job_.record(blocked);
    }
  }

  // The failure stands either way. This only finds out what it takes to reproduce it.
  void try_alone(CaseResult result, Strings before) {
    excuse(result, order_.configuration, {});
    if (result.expected() || job_.is_over()) return;
    const Transcript alone = launch_and_record({result.name});
    if (job_.is_over() || alone.cases.empty() || judge_case(alone, 0).verdict != Verdict::pass) return;
    before.push_back(result.name);
    result.detail +=
        "\nIt passed when it was run again alone, so the reproducer includes the cases before it.";
    result.reproduce = job_.reproducer_of(before);
    job_.record(result);
  }

  const WorkOrder& order_;
  JobState job_;
  ErrorTracer tracer_;
  int ranks_ = 0;
  std::deque<Strings> queue_;
  std::set<std::string> unconfirmed_;  // These cases passed, but in a launch that did not end quietly.
};

}  // namespace

void run_cases(const WorkOrder& order, const DataFiles& data, const SchedulerPorts& ports) {
  Scheduler(order, data, ports).run();
}

}  // namespace gamut
