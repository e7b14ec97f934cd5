#include "harness/work/sampling.h"

#include <fmt/format.h>

namespace gamut {
namespace {

// A family of no more than this is not worth sampling.
constexpr std::size_t kFewest = 3;
// How many more cases run on a release where the defect was never recorded. A hang costs a whole timeout.
constexpr std::size_t kMoreIfInherited = 8;
constexpr std::size_t kMoreHangsIfInherited = 2;

bool ends_launch(const KnownDefect& defect) {
  return !defect.intermittent && (defect.has(FailureKind::crash) || defect.has(FailureKind::hang));
}

// Takes cases from all over the rest.
void widen_sample(SampledFamily& family, std::size_t count) {
  Strings rest;
  for (std::size_t i = 0, taken = 0; i < family.rest.size(); ++i) {
    const bool is_due = taken * family.rest.size() <= i * count && taken < count;
    (is_due ? family.sample : rest).push_back(family.rest[i]);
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
    (runs ? family.sample : family.rest).push_back(name);
  }
  if (defect.is_inherited) widen_sample(family, hangs ? kMoreHangsIfInherited : kMoreIfInherited);
  return family;
}

}  // namespace

std::vector<SampledFamily> sampled_families(const WorkOrder& order) {
  if (order.strict || order.job.level == kFull) return {};
  std::vector<const KnownDefect*> defects;
  for (const KnownDefect& defect : order.configuration.known_defects) {
    if (ends_launch(defect) || !defect.sample.empty()) defects.push_back(&defect);
  }
  // A case that crashes does not get to print what another defect predicts.
  std::stable_partition(defects.begin(), defects.end(),
                        [](const KnownDefect* each) { return ends_launch(*each); });
  std::vector<Strings> covered(defects.size());
  for (const PlannedCase& planned : order.job.cases) {
    const auto first =
        std::ranges::find_if(defects, [&](const KnownDefect* each) { return each->covers(planned.name); });
    if (first != defects.end() && !planned.is_unsupported)
      covered[first - defects.begin()].push_back(planned.name);
  }
  std::vector<SampledFamily> families;
  for (std::size_t i = 0; i < defects.size(); ++i) {
    if (covered[i].size() > kFewest)
      families.push_back(divide(*defects[i], covered[i], order.configuration.require));
  }
  return families;
}

bool bears_out(const CaseResult& result, const KnownDefect& defect) {
  const bool checked_data = result.has(FailureKind::wrong_data) || result.has(FailureKind::wrong_status);
  return contains(result.known.ids, defect.id) && result.is_all_known() && !checked_data;
}

CaseResult sampled_out(const std::string& case_name, const SampledFamily& family, Verdict predicted) {
  CaseResult result = blocked_case(fmt::format(
      "{}: a known defect predicts '{}', which its sample bore out, as in {}",
      predicted == Verdict::noisy ? "its data was right, but it got no launch of its own" : "not run",
      name(predicted), family.sample.front()));
  result.name = case_name;
  result.sampled_out = name(predicted);
  result.known.add(*family.defect);
  return result;
}

}  // namespace gamut
