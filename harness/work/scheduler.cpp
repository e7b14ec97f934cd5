#include "harness/work/scheduler.h"

#include <deque>

#include "harness/judge/diagnose.h"
#include "harness/judge/expectation.h"
#include "harness/judge/start_up.h"
#include "harness/judge/verdicts.h"
#include "harness/plan/reproducer.h"
#include "harness/record/journal.h"
#include "harness/work/sampling.h"

namespace gamut {
namespace {

// Error text from a launch of several cases. The suspect takes the blame unless one of them prints it alone.
struct Incident {
  Strings cases;
  CaseResult suspect;
};

Strings names_of(const std::vector<CaseResult>& results) {
  Strings names;
  for (const CaseResult& result : results) names.push_back(result.name);
  return names;
}

CaseResult renamed(CaseResult result, const std::string& name) {
  result.name = name;
  return result;
}

CaseResult without(const PartFacts& part, const std::string& case_name) {
  CaseResult result;
  result.name = case_name;
  result.verdict = part.problem.empty() ? Verdict::unsupported : Verdict::blocked;
  result.detail = part.problem.empty() ? part.absent : part.problem;
  return result;
}

class Scheduler {
 public:
  Scheduler(const WorkOrder& order, const Knowledge& knowledge, const SchedulerPorts& ports)
      : order_(order), knowledge_(knowledge), ports_(ports) {
    for (const PlannedCase& planned : order.job.cases) planned_[planned.name] = &planned;
  }

  void run() {
    for (const PlannedCase& planned : order_.job.cases) {
      if (const PartFacts* part = order_.configuration.lacking_part(planned.name))
        record(without(*part, planned.name));
    }
    const std::vector<SampledFamily> families = sampled_families(order_);
    std::set<std::string> waiting;
    for (const SampledFamily& family : families) waiting.insert(family.rest.begin(), family.rest.end());
    run_all([&](const std::string& name) { return !waiting.contains(name) && !results_.contains(name); });
    for (const SampledFamily& family : families) {
      if (over_ || !ended_as_predicted(family)) continue;
      for (const std::string& name : family.rest) {
        if (!results_.contains(name)) record(sampled_out(name, family));
      }
    }
    run_all([&](const std::string& name) { return waiting.contains(name) && !results_.contains(name); });
    for (const Incident& incident : incidents_) {
      const bool explained = std::ranges::any_of(
          incident.cases, [&](const std::string& name) { return printed_alone_.contains(name); });
      if (!explained) record_unless_failed(incident.suspect);
    }
  }

 private:
  void run_all(const std::function<bool(const std::string&)>& is_due) {
    for (auto [ranks, cases] : order_.job.cases_by_ranks()) {
      std::erase_if(cases, std::not_fn(is_due));
      ranks_ = ranks;
      run_group(cases);
    }
  }

  bool ended_as_predicted(const SampledFamily& family) const {
    return std::ranges::all_of(family.sample, [&](const std::string& name) {
      return results_.contains(name) && predicts(*family.issue, results_.at(name));
    });
  }

  static CaseResult sampled_out(const std::string& case_name, const SampledFamily& family) {
    CaseResult result;
    result.name = case_name;
    result.sampled_out = name(family.issue->verdict);
    result.detail = "not run: a known issue predicts '" + result.sampled_out +
                    "', which its sample bore out, as in " + family.sample.front();
    return result;
  }

  // A case that is known to spoil a launch gets one of its own from the start.
  bool runs_alone(const PlannedCase& planned) const {
    const auto spoils = [&](const KnownIssue& issue) {
      return issue.verdict != Verdict::fail && !issue.intermittent && issue.covers(planned.name);
    };
    return !planned.is_unsupported &&
           (planned.owns_launch || std::ranges::any_of(order_.configuration.known_issues, spoils));
  }

  void run_group(const Strings& cases) {
    Strings together;
    for (const std::string& name : cases)
      runs_alone(*planned_.at(name)) ? queue_.push_back({name}) : together.push_back(name);
    queue_.push_front(together);

    while (!over_ && !(queue_.empty() && doubtful_.empty())) {
      Strings batch;
      if (queue_.empty()) {
        std::ranges::copy_if(cases, std::back_inserter(batch),
                             [&](const std::string& name) { return doubtful_.contains(name); });
        doubtful_.clear();
      } else {
        batch = std::move(queue_.front());
        queue_.pop_front();
      }
      if (!batch.empty()) run_batch(batch);
    }
  }

  Transcript launch(const Strings& cases) {
    LaunchHooks hooks;
    hooks.is_error = [&](const std::string& line) {
      return is_error_line(line, knowledge_) && !launch_noise_.contains(line_shape(printable(line)));
    };
    // So that a finished case survives whatever happens to this process.
    hooks.case_ended = [&](const Transcript& so_far, std::size_t index) {
      if (results_.contains(so_far.cases.at(index).name) || so_far.ends_on_purpose() ||
          judge_start(so_far, order_.configuration))
        return;
      record(judge_case(so_far, index));
    };
    Transcript transcript = ports_.launch(ranks_, cases, hooks);
    over_ = over_ || transcript.ending == Ending::interrupted || transcript.ending == Ending::out_of_time;
    return transcript;
  }

  void run_batch(const Strings& batch) {
    const Transcript transcript = launch(batch);
    const bool is_owned = batch.size() == 1 && planned_.at(batch[0])->owns_launch;
    if (const auto failure = judge_start(transcript, order_.configuration))
      return is_owned ? record_unless_failed(renamed(*failure, batch[0])) : abandon(batch, *failure);
    if (transcript.cases.empty()) {
      CaseResult silence;
      silence.detail = "the ranks ran none of the cases that they were given";
      return abandon(batch, silence);
    }

    if (transcript.ends_on_purpose()) return record(judge_status(transcript));

    std::vector<CaseResult> ran;
    Strings rest = batch;
    for (std::size_t index = 0; index < transcript.cases.size(); ++index) {
      const CaseResult result = judge_case(transcript, index);
      std::erase(rest, result.name);
      const bool cut_short = over_ && broken_case(transcript) == index && result.verdict == Verdict::blocked;
      if (cut_short && results_.contains(result.name)) continue;
      record(result);
      if (transcript.cases[index].skip_reason.empty() || is_failure(result.verdict)) ran.push_back(result);
    }
    queue_.push_front(rest);
    if (auto failure = judge_finish(transcript); failure && !over_)
      is_owned ? record_unless_failed(renamed(*failure, batch[0]))
               : record_launch_failure(*failure, names_of(ran));

    place_errors(transcript, ran);
    Strings before;
    for (const CaseResult& result : ran) {
      // A launch that broke off may never have got to print what its earlier cases caused.
      if (result.verdict == Verdict::pass && broken_case(transcript) &&
          results_.at(result.name).verdict == Verdict::pass)
        doubtful_.insert(result.name);
      if (is_failure(result.verdict) && !before.empty()) try_alone(result, before);
      before.push_back(result.name);
    }
  }

  void abandon(const Strings& batch, const CaseResult& failure) {
    if (!over_) record_launch_failure(failure, {});
    for (const std::string& name : batch) {
      CaseResult blocked = failure;
      blocked.name = name;
      blocked.verdict = Verdict::blocked;
      if (!results_.contains(name)) record(blocked);
    }
  }

  // The failure stands either way. This only finds out what it takes to reproduce it.
  void try_alone(CaseResult result, Strings before) {
    result.diagnoses = diagnose(result, order_.configuration.transport, knowledge_);
    result.advice = planned_.at(result.name)->advice;
    apply_expectations(result, order_.configuration, /*strict=*/false);
    if (result.expected || over_) return;
    const Transcript alone = launch({result.name});
    if (over_ || alone.cases.empty() || judge_case(alone, 0).verdict != Verdict::pass) return;
    before.push_back(result.name);
    result.detail +=
        "\nIt passed when it was run again alone, so the reproducer includes the cases before it.";
    result.reproduce = reproducer(order_, before);
    record(result);
  }

  // The first error that neither the launch itself nor a crash or hang accounts for.
  std::optional<OutputLine> first_error(const Transcript& transcript) const {
    int end = std::numeric_limits<int>::max();
    if (judge_finish(transcript)) end = Transcript::kFinish;
    if (const auto broken = broken_case(transcript)) end = static_cast<int>(*broken);
    for (const OutputLine& line : transcript.output) {
      if (line.is_error && line.phase < end && !launch_noise_.contains(line_shape(line.text))) return line;
    }
    return std::nullopt;
  }

  // Takes the errors up to `last_phase` to be the launch's own, now and whenever they come again.
  void blame_launch(const Transcript& transcript, int last_phase) {
    const std::optional<OutputLine> first = first_error(transcript);
    if (!first || first->phase > last_phase) return;
    record_launch_failure(noisy({}, transcript, *first), {});
    for (const OutputLine& line : transcript.output) {
      if (line.is_error && line.phase <= last_phase) launch_noise_.insert(line_shape(line.text));
    }
  }

  CaseResult noisy(CaseResult result, const Transcript& transcript, const OutputLine& error) const {
    result.verdict = Verdict::noisy;
    result.output = excerpt(transcript.output_from(error.phase));
    const Strings ids = diagnose(result.output, knowledge_);
    const std::string line =
        ids.empty() ? error.text : evidence(*knowledge_.find_diagnosis(ids[0]), result.output);
    result.detail = "the stack printed: " + trimmed(line) + continuation_of(line, result.output, knowledge_);
    result.unmodelled.assign(transcript.unmodelled.begin(), transcript.unmodelled.end());
    excuse_softgpu_gaps(result);
    return result;
  }

  void place_errors(const Transcript& transcript, const std::vector<CaseResult>& ran) {
    blame_launch(transcript, ran.empty() ? Transcript::kFinish : Transcript::kStart);
    if (first_error(transcript) && !over_ && !std::exchange(tried_empty_launch_, true))
      blame_launch(launch({}), Transcript::kFinish);
    const std::optional<OutputLine> error = first_error(transcript);
    if (!error) return;
    if (ran.size() > 1) return narrow_down(transcript, ran, *error);

    CaseResult result = ran.at(0);
    printed_alone_.insert(result.name);
    result.output = excerpt(transcript.output_from(error->phase));
    record(result.verdict == Verdict::pass ? noisy(result, transcript, *error) : result);
  }

  // The case during which the error arrived runs alone, and the others run again without it. An error that
  // arrived after the last case points to none, so then each half runs again.
  void narrow_down(const Transcript& transcript, const std::vector<CaseResult>& ran,
                   const OutputLine& error) {
    const bool after_last_case = error.phase == Transcript::kFinish;
    const std::string arrived_in =
        after_last_case ? "" : transcript.cases.at(static_cast<std::size_t>(error.phase)).name;
    Incident incident{names_of(ran), {}};
    incident.suspect.name = order_.job.launch_case();
    Strings others;
    for (const CaseResult& result : ran) {
      if (result.verdict != Verdict::pass) continue;
      if (result.name == arrived_in) {
        incident.suspect = result;
        queue_.push_front({result.name});
      } else {
        others.push_back(result.name);
      }
    }
    // A case that failed has a right to its errors.
    const bool from_failed_case = std::ranges::any_of(
        ran, [&](const CaseResult& r) { return r.name == arrived_in && r.verdict != Verdict::pass; });
    if (others.size() == ran.size()) {
      const auto middle = others.begin() + static_cast<std::ptrdiff_t>(others.size() / 2);
      queue_.emplace_front(middle, others.end());
      queue_.emplace_front(others.begin(), middle);
    } else {
      doubtful_.insert(others.begin(), others.end());
    }
    if (from_failed_case) return;

    incident.suspect = noisy(incident.suspect, transcript, error);
    incident.suspect.detail +=
        "\nNo case printed this when it was run again, so the reproducer includes all that shared the "
        "launch.";
    incident.suspect.reproduce = reproducer(order_, incident.cases);
    if (incident.suspect.name != order_.job.launch_case())
      record(incident.suspect);  // until it has run alone
    incidents_.push_back(incident);
  }

  void record_launch_failure(CaseResult failure, const Strings& cases) {
    failure.name = order_.job.launch_case();
    failure.reproduce = reproducer(order_, cases);
    record_unless_failed(failure);
  }

  // The first failure stands, except that noise gives way to anything worse.
  void record_unless_failed(const CaseResult& result) {
    const auto weight = [](Verdict verdict) {
      return verdict == Verdict::noisy ? 1 : 2 * static_cast<int>(is_failure(verdict));
    };
    const auto earlier = results_.find(result.name);
    if (earlier == results_.end() || earlier->second.verdict == Verdict::pass ||
        weight(result.verdict) > weight(earlier->second.verdict))
      record(result);
  }

  void record(CaseResult result) {
    if (result.verdict != Verdict::pass) {
      result.diagnoses = diagnose(result, order_.configuration.transport, knowledge_);
      if (result.reproduce.empty()) result.reproduce = reproducer(order_, {result.name});
    }
    results_[result.name] = result;
    hide_secrets(result, order_.configuration.launch.secrets());
    ports_.record(result);
  }

  const WorkOrder& order_;
  const Knowledge& knowledge_;
  const SchedulerPorts& ports_;
  int ranks_ = 0;
  bool over_ = false;  // interrupted, or out of time
  std::deque<Strings> queue_;
  std::set<std::string> doubtful_;  // passed, but in a launch that did not end quietly
  std::map<std::string, const PlannedCase*> planned_;
  std::map<std::string, CaseResult> results_;
  bool tried_empty_launch_ = false;
  std::set<std::string> launch_noise_;  // the shapes of errors that need no case
  std::set<std::string> printed_alone_;
  std::vector<Incident> incidents_;
};

}  // namespace

void run_cases(const WorkOrder& order, const Knowledge& knowledge, const SchedulerPorts& ports) {
  Scheduler(order, knowledge, ports).run();
}

}  // namespace gamut
