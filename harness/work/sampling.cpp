#include "harness/work/sampling.h"

#include "harness/judge/verdicts.h"

namespace gamut {
namespace {

// A family of no more cases than this is not worth sampling.
constexpr std::size_t kFewest = 3;
// This many more cases run on a release where the defect was never recorded. A hang costs a whole timeout.
constexpr std::size_t kMoreIfInherited = 8;
constexpr std::size_t kMoreHangsIfInherited = 2;

bool ends_launch(const KnownDefect& defect) {
  return !defect.intermittent && (defect.has(FailureKind::crash) || defect.has(FailureKind::hang));
}

void widen_sample(SampledFamily& family, std::size_t count) {
  Strings rest;
  for (std::size_t i = 0, taken = 0; i < family.rest.size(); ++i) {
    const bool is_due = taken * family.rest.size() <= i * count && taken < count;
    Strings& side = is_due ? family.sample : rest;
    side.push_back(family.rest[i]);
    if (is_due) ++taken;
  }
  family.rest = rest;
}

SampledFamily divide(const KnownDefect& defect, const Strings& cases, const Strings& required) {
  const auto is_named = [&](const std::string& name) { return any_glob_matches(defect.sample, name); };
  const bool any_named = std::ranges::any_of(cases, is_named);
  const bool hangs = defect.has(FailureKind::hang);
  SampledFamily family{&defect, {}, {}};
  for (const std::string& name : cases) {
    const bool is_default = name == cases.front() || (name == cases.back() && !hangs);
    const bool runs = (any_named ? is_named(name) : is_default) || any_glob_matches(required, name);
    Strings& side = runs ? family.sample : family.rest;
    side.push_back(name);
  }
  if (defect.is_inherited) widen_sample(family, hangs ? kMoreHangsIfInherited : kMoreIfInherited);
  return family;
}

// A case that got as far as a check of its data cannot stand for the rest, which would get that far too.
bool confirms(const CaseResult& result, const KnownDefect& defect) {
  const bool checked_data = result.has(FailureKind::wrong_data) || result.has(FailureKind::wrong_status);
  return contains(result.known.ids, defect.id) && result.is_all_known() && !checked_data;
}

CaseResult sampled_out(const std::string& case_name, const SampledFamily& family, Verdict predicted) {
  CaseResult result = blocked_case(fmt::format(
      "{}: a known defect predicts '{}', which its sample confirmed, as in {}",
      predicted == Verdict::noisy ? "its data was right, but it got no launch of its own" : "not run",
      name(predicted), family.sample.front()));
  result.name = case_name;
  result.sampled_out = name(predicted);
  result.known.add(*family.defect);
  return result;
}

// Cases that are known to print an error still have their data checked, but share their launches.
void run_despite_noise(int ranks, Strings cases, const SampledFamily& family, JobState& job,
                       const ErrorTracer& tracer) {
  std::erase_if(cases, [&](const std::string& name) { return job.planned(name).owns_launch; });
  while (!cases.empty() && !job.is_over()) {
    LaunchHooks hooks = tracer.hooks();
    hooks.stops_at_error = false;
    const Transcript transcript = job.launch(ranks, cases, hooks);
    if (job.is_over() || transcript.cases.empty() || judge_start(transcript, job.order().configuration))
      return;
    if (const auto failure = judge_finish(transcript)) job.record_launch_failure(*failure, cases);
    const std::vector<CaseResult> results = tracer.judge_with_errors(transcript);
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
        job.keep_failures_for_rerun(result);
      } else {
        job.record(result.verdict == Verdict::pass ? sampled_out(result.name, family, Verdict::noisy)
                                                   : result);
      }
    }
  }
}

}  // namespace

std::vector<SampledFamily> sampled_families(const WorkOrder& order) {
  if (order.strict || order.job.level == Level::full) return {};
  std::vector<const KnownDefect*> defects;
  for (const KnownDefect& defect : order.configuration.required.known_defects) {
    if (ends_launch(defect) || !defect.sample.empty()) defects.push_back(&defect);
  }
  // A case that crashes does not get to print what another defect predicts.
  std::stable_partition(defects.begin(), defects.end(),
                        [](const KnownDefect* each) { return ends_launch(*each); });
  std::vector<Strings> covered(defects.size());
  for (const PlannedCase& planned : order.job.cases) {
    const auto first = std::ranges::find_if(
        defects, [&](const KnownDefect* each) { return each->covers(planned.name, planned.traits.memory); });
    if (first != defects.end() && !planned.is_unsupported)
      covered[first - defects.begin()].push_back(planned.name);
  }
  std::vector<SampledFamily> families;
  for (std::size_t i = 0; i < defects.size(); ++i) {
    if (covered[i].size() > kFewest)
      families.push_back(divide(*defects[i], covered[i], order.configuration.required.must_pass));
  }
  return families;
}

void judge_by_sample(const SampledFamily& family, JobState& job, const ErrorTracer& tracer) {
  const auto is_as_predicted = [&](const std::string& name) {
    return job.has_result(name) && confirms(job.result(name), *family.defect);
  };
  if (job.is_over() || !std::ranges::all_of(family.sample, is_as_predicted)) return;
  const Verdict predicted = job.result(family.sample.front()).verdict;
  for (auto [ranks, cases] : job.order().job.cases_by_ranks()) {
    std::erase_if(
        cases, [&](const std::string& name) { return job.has_result(name) || !contains(family.rest, name); });
    if (predicted == Verdict::noisy) {
      run_despite_noise(ranks, cases, family, job, tracer);
    } else {
      for (const std::string& name : cases) job.record(sampled_out(name, family, predicted));
    }
  }
}

}  // namespace gamut
