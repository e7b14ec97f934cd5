#include "harness/work/scheduler.h"

#include <deque>

#include "harness/judge/diagnose.h"
#include "harness/judge/excuse.h"
#include "harness/judge/identify.h"
#include "harness/judge/printed_errors.h"
#include "harness/judge/start_up.h"
#include "harness/judge/verdicts.h"
#include "harness/plan/reproducer.h"
#include "harness/work/sampling.h"

namespace gamut {
namespace {

// Error text from a launch of several cases. The suspect takes the blame unless one of them prints it alone.
struct Incident {
  Strings cases;
  CaseResult suspect;  // without the errors
  std::vector<PrintedError> errors;
  Strings output;
};

// What the stack prints about a crash, a hang or an error that it returns is part of that failure.
bool accounts_for_errors(const CaseResult& result) {
  return result.verdict == Verdict::blocked || result.has(FailureKind::crash) ||
         result.has(FailureKind::hang) || std::ranges::any_of(result.failures, &Failure::is_fatal);
}

CaseResult with_errors(CaseResult result, const std::vector<PrintedError>& errors, const Strings& output) {
  CaseResult printed = passed_case();
  printed.output = output;
  for (const PrintedError& error : errors) printed.failures.push_back(error.failure);
  add_failures_of(printed, result);
  block_on_softgpu_gaps(result);
  return result;
}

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
    for (const SampledFamily& family : families) spare_the_rest(family);
    run_all([&](const std::string& name) { return waiting.contains(name) && !results_.contains(name); });
    for (const Incident& incident : incidents_) settle(incident);
  }

 private:
  void run_all(const std::function<bool(const std::string&)>& is_due) {
    for (auto [ranks, cases] : order_.job.cases_by_ranks()) {
      std::erase_if(cases, std::not_fn(is_due));
      ranks_ = ranks;
      run_group(cases);
    }
  }

  // The cases that get no result here run as any other.
  void spare_the_rest(const SampledFamily& family) {
    const auto is_as_predicted = [&](const std::string& name) {
      return results_.contains(name) && bears_out(results_.at(name), *family.defect);
    };
    if (over_ || !std::ranges::all_of(family.sample, is_as_predicted)) return;
    const Verdict predicted = results_.at(family.sample.front()).verdict;
    for (auto [ranks, cases] : order_.job.cases_by_ranks()) {
      std::erase_if(cases, [&](const std::string& name) {
        return results_.contains(name) || !contains(family.rest, name);
      });
      ranks_ = ranks;
      if (predicted == Verdict::noisy) {
        run_despite_noise(cases, family);
      } else {
        for (const std::string& name : cases) record(sampled_out(name, family, predicted));
      }
    }
  }

  // Cases that are known to print an error still have their data checked, but share their launches.
  void run_despite_noise(Strings cases, const SampledFamily& family) {
    std::erase_if(cases, [&](const std::string& name) { return planned_.at(name)->owns_launch; });
    while (!cases.empty() && !over_) {
      LaunchHooks hooks = error_hooks();
      hooks.stops_at_error = false;
      const Transcript transcript = launch(cases, hooks);
      if (over_ || transcript.cases.empty() || judge_start(transcript, order_.configuration)) return;
      if (const auto failure = judge_finish(transcript)) record_launch_failure(*failure, cases);
      const std::vector<CaseResult> results = judge_with_errors(transcript);
      // An error that no known defect explains has to be traced to its case in the usual way.
      const auto is_new_error = [](const Failure& failure) {
        return failure.kind == FailureKind::printed_error && failure.known_defect.empty();
      };
      const bool has_new_error = std::ranges::any_of(results, [&](const CaseResult& result) {
        return std::ranges::any_of(result.failures, is_new_error);
      });
      for (const CaseResult& result : results) {
        std::erase(cases, result.name);
        if (has_new_error) {
          keep_for_later(result);
        } else if (result.verdict == Verdict::pass) {
          record(sampled_out(result.name, family, Verdict::noisy));
        } else {
          record(result);
        }
      }
    }
  }

  // Each error goes to the case during which it arrived, or else to the nearest.
  std::vector<CaseResult> judge_with_errors(const Transcript& transcript) const {
    const int last = static_cast<int>(transcript.cases.size()) - 1;
    std::map<int, std::vector<PrintedError>> by_case;
    for (const PrintedError& error : unplaced_errors(transcript))
      by_case[std::clamp(error.phase, 0, last)].push_back(error);
    std::vector<CaseResult> results;
    std::set<std::string> notes;
    for (int index = 0; index <= last; ++index) {
      CaseResult& result = results.emplace_back(judge_case(transcript, static_cast<std::size_t>(index)));
      notes.insert(result.notes.begin(), result.notes.end());
      if (by_case.contains(index) && !accounts_for_errors(result)) {
        // An error may arrive after the case whose notes explain it.
        result.notes.assign(notes.begin(), notes.end());
        const std::vector<PrintedError>& errors = by_case.at(index);
        result = with_errors(result, errors,
                             excerpt(transcript.output_from(errors.front().phase, errors.back().phase)));
      }
      identify(result, order_.configuration, knowledge_);
    }
    return results;
  }

  // The case will run again. What went wrong in it stands, whatever happens then. Its errors do not, since
  // they may be another case's.
  void keep_for_later(const CaseResult& result) {
    CaseResult kept = passed_case();
    kept.output = result.output;
    for (const Failure& failure : result.failures) {
      if (failure.kind != FailureKind::printed_error) kept.failures.push_back(failure);
    }
    if (!kept.failures.empty()) earlier_failures_.emplace(result.name, kept);
  }

  // A case that is known to spoil a launch gets one of its own from the start.
  bool runs_alone(const PlannedCase& planned) const {
    const auto spoils = [&](const KnownDefect& defect) {
      const bool stops_launch = defect.blocks || defect.has(FailureKind::crash) ||
                                defect.has(FailureKind::hang) || defect.has(FailureKind::printed_error);
      return stops_launch && !defect.intermittent && defect.covers(planned.name);
    };
    return !planned.is_unsupported &&
           (planned.owns_launch || std::ranges::any_of(order_.configuration.known_defects, spoils));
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

  LaunchHooks error_hooks() const {
    LaunchHooks hooks;
    hooks.is_error = [this](const std::string& line) {
      return is_error_line(line, knowledge_) && !launch_noise_.contains(line_shape(printable(line)));
    };
    return hooks;
  }

  Transcript launch(const Strings& cases, const LaunchHooks& hooks) {
    Transcript transcript = ports_.launch(ranks_, cases, hooks);
    over_ = over_ || transcript.ending == Ending::interrupted || transcript.ending == Ending::out_of_time;
    return transcript;
  }

  Transcript launch(const Strings& cases) {
    LaunchHooks hooks = error_hooks();
    // So that a finished case survives whatever happens to this process.
    hooks.case_ended = [&](const Transcript& so_far, std::size_t index) {
      if (results_.contains(so_far.cases.at(index).name) || so_far.ends_on_purpose() ||
          judge_start(so_far, order_.configuration))
        return;
      record(judge_case(so_far, index));
    };
    return launch(cases, hooks);
  }

  void run_batch(const Strings& batch) {
    const Transcript transcript = launch(batch);
    const bool is_owned = batch.size() == 1 && planned_.at(batch[0])->owns_launch;
    if (const auto failure = judge_start(transcript, order_.configuration))
      return is_owned ? add_to_record(renamed(*failure, batch[0])) : abandon(batch, *failure);
    if (transcript.cases.empty())
      return abandon(batch, blocked_case("the ranks ran none of the cases that they were given"));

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
    if (const auto failure = judge_finish(transcript); failure && !over_) {
      if (is_owned) {
        add_to_record(renamed(*failure, batch[0]));
      } else {
        record_launch_failure(*failure, names_of(ran));
      }
    }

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
      blocked.failures.clear();
      if (!results_.contains(name)) record(blocked);
    }
  }

  // The failure stands either way. This only finds out what it takes to reproduce it.
  void try_alone(CaseResult result, Strings before) {
    identify(result, order_.configuration, knowledge_);
    result.advice = planned_.at(result.name)->advice;
    excuse(result, order_.configuration, {});
    if (result.expected() || over_) return;
    const Transcript alone = launch({result.name});
    if (over_ || alone.cases.empty() || judge_case(alone, 0).verdict != Verdict::pass) return;
    before.push_back(result.name);
    result.detail +=
        "\nIt passed when it was run again alone, so the reproducer includes the cases before it.";
    result.reproduce = reproducer(order_, before);
    record(result);
  }

  // Those that neither the launch itself nor a crash or hang accounts for.
  std::vector<PrintedError> unplaced_errors(const Transcript& transcript) const {
    int end = std::numeric_limits<int>::max();
    if (const auto finish = judge_finish(transcript); finish && accounts_for_errors(*finish))
      end = Transcript::kFinish;
    if (const auto broken = broken_case(transcript)) end = static_cast<int>(*broken);
    std::vector<PrintedError> errors = printed_errors(transcript.output, knowledge_);
    std::erase_if(errors, [&](const PrintedError& error) {
      return error.phase >= end || launch_noise_.contains(error.shape);
    });
    return errors;
  }

  static CaseResult with_errors_of(const Transcript& transcript, CaseResult result,
                                   const std::vector<PrintedError>& errors) {
    result.unmodelled.assign(transcript.unmodelled.begin(), transcript.unmodelled.end());
    return with_errors(result, errors, excerpt(transcript.output_from(errors.front().phase)));
  }

  // Takes the errors up to `last_phase` to be the launch's own, now and whenever they come again.
  void blame_launch(const Transcript& transcript, int last_phase) {
    std::vector<PrintedError> errors = unplaced_errors(transcript);
    std::erase_if(errors, [&](const PrintedError& error) { return error.phase > last_phase; });
    if (errors.empty()) return;
    record_launch_failure(with_errors_of(transcript, passed_case(), errors), {});
    for (const OutputLine& line : transcript.output) {
      if (line.is_error && line.phase <= last_phase) launch_noise_.insert(line_shape(line.text));
    }
  }

  void place_errors(const Transcript& transcript, const std::vector<CaseResult>& ran) {
    blame_launch(transcript, ran.empty() ? Transcript::kFinish : Transcript::kStart);
    if (!unplaced_errors(transcript).empty() && !over_ && !std::exchange(tried_empty_launch_, true))
      blame_launch(launch({}), Transcript::kFinish);
    const std::vector<PrintedError> errors = unplaced_errors(transcript);
    if (errors.empty()) return;
    if (ran.size() > 1) return narrow_down(transcript, ran, errors);

    CaseResult result = results_.at(ran.at(0).name);
    for (const PrintedError& error : errors) printed_alone_[result.name].insert(error.shape);
    if (accounts_for_errors(ran.at(0))) {
      result.output = excerpt(transcript.output_from(errors.front().phase));
    } else {
      result = with_errors_of(transcript, result, errors);
    }
    record(result);
  }

  // The case during which the first error arrived runs alone, and the others run again without it. An error
  // that arrived after the last case points to none, so then each half runs again.
  void narrow_down(const Transcript& transcript, const std::vector<CaseResult>& ran,
                   const std::vector<PrintedError>& errors) {
    const int phase = errors.front().phase;
    const std::string arrived_in =
        phase == Transcript::kFinish ? "" : transcript.cases.at(static_cast<std::size_t>(phase)).name;
    Incident incident{names_of(ran), passed_case(order_.job.launch_case()), errors,
                      excerpt(transcript.output_from(phase))};
    bool is_accounted_for = false;
    Strings others;
    for (const CaseResult& result : ran) {
      if (accounts_for_errors(result)) {
        is_accounted_for = is_accounted_for || result.name == arrived_in;
        continue;
      }
      keep_for_later(result);
      if (result.name == arrived_in) {
        incident.suspect = result;
        queue_.push_front({result.name});
      } else {
        others.push_back(result.name);
      }
    }
    if (others.size() == ran.size()) {
      const auto middle = others.begin() + static_cast<std::ptrdiff_t>(others.size() / 2);
      queue_.emplace_front(middle, others.end());
      queue_.emplace_front(others.begin(), middle);
    } else {
      doubtful_.insert(others.begin(), others.end());
    }
    if (is_accounted_for) return;

    incident.suspect.unmodelled.assign(transcript.unmodelled.begin(), transcript.unmodelled.end());
    // The suspect has the blame until it has run alone.
    if (incident.suspect.name != order_.job.launch_case()) record(blame_suspect(incident));
    incidents_.push_back(incident);
  }

  CaseResult blame_suspect(const Incident& incident) const {
    CaseResult result = with_errors(incident.suspect, incident.errors, incident.output);
    result.detail +=
        "\nNo case printed this when it was run again, so the reproducer includes all that shared the "
        "launch.";
    result.reproduce = reproducer(order_, incident.cases);
    return result;
  }

  // An MPI may garble a message, so another text counts as the same if it has the same cause.
  bool prints_alone(const std::string& case_name, const PrintedError& error) const {
    if (!printed_alone_.contains(case_name)) return false;
    if (printed_alone_.at(case_name).contains(error.shape)) return true;
    CaseResult result = results_.at(case_name);
    const auto is_cause = [&](const std::string& id) {
      return is_about(*knowledge_.find_diagnosis(id), error.failure.text);
    };
    if (std::ranges::any_of(result.diagnoses, is_cause)) return true;
    result.failures.push_back(error.failure);
    identify(result, order_.configuration, knowledge_);
    return !result.failures.back().known_defect.empty();
  }

  void settle(Incident incident) {
    std::erase_if(incident.errors, [&](const PrintedError& error) {
      return std::ranges::any_of(incident.cases,
                                 [&](const std::string& name) { return prints_alone(name, error); });
    });
    if (!incident.errors.empty()) add_to_record(blame_suspect(incident));
  }

  void record_launch_failure(CaseResult failure, const Strings& cases) {
    failure.name = order_.job.launch_case();
    failure.reproduce = reproducer(order_, cases);
    add_to_record(failure);
  }

  // An earlier failure of the case stands beside these, so that neither can hide the other.
  void add_to_record(const CaseResult& result) {
    const auto earlier = results_.find(result.name);
    if (earlier == results_.end() || earlier->second.verdict == Verdict::pass) return record(result);
    CaseResult both = earlier->second;
    add_failures_of(result, both);
    if (both.verdict != earlier->second.verdict) both.reproduce = result.reproduce;
    record(both);
  }

  void record(CaseResult result) {
    if (const auto earlier = earlier_failures_.find(result.name); earlier != earlier_failures_.end())
      add_failures_of(earlier->second, result);
    identify(result, order_.configuration, knowledge_);
    if (result.verdict != Verdict::pass && result.reproduce.empty())
      result.reproduce = reproducer(order_, {result.name});
    results_[result.name] = result;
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
  std::set<std::string> launch_noise_;                          // the shapes of errors that need no case
  std::map<std::string, std::set<std::string>> printed_alone_;  // the shapes of each case's errors
  std::map<std::string, CaseResult> earlier_failures_;          // of cases that run again
  std::vector<Incident> incidents_;
};

}  // namespace

void run_cases(const WorkOrder& order, const Knowledge& knowledge, const SchedulerPorts& ports) {
  Scheduler(order, knowledge, ports).run();
}

}  // namespace gamut
