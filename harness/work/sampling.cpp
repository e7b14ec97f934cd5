#include "harness/work/sampling.h"

namespace gamut {
namespace {

// A family of no more than this is not worth sampling.
constexpr std::size_t kFewest = 3;

bool is_sampled(const KnownIssue& issue) {
  return !issue.sample.empty() ||
         (!issue.intermittent && (issue.verdict == Verdict::crash || issue.verdict == Verdict::hang));
}

SampledFamily divide(const KnownIssue& issue, const Strings& cases, const Strings& required) {
  const auto is_named = [&](const std::string& name) { return any_glob_matches(issue.sample, name); };
  const bool any_named = std::ranges::any_of(cases, is_named);
  SampledFamily family{&issue, {}, {}};
  for (const std::string& name : cases) {
    // A hang costs a whole timeout.
    const bool is_default = name == cases.front() || (name == cases.back() && issue.verdict != Verdict::hang);
    const bool runs = (any_named ? is_named(name) : is_default) || any_glob_matches(required, name);
    (runs ? family.sample : family.rest).push_back(name);
  }
  return family;
}

}  // namespace

std::vector<SampledFamily> sampled_families(const WorkOrder& order) {
  if (order.strict || order.job.level == kFull) return {};
  const std::vector<KnownIssue>& issues = order.configuration.known_issues;
  std::vector<Strings> covered(issues.size());
  for (const PlannedCase& planned : order.job.cases) {
    const auto first = std::ranges::find_if(
        issues, [&](const KnownIssue& issue) { return is_sampled(issue) && issue.covers(planned.name); });
    if (first != issues.end() && !planned.is_unsupported)
      covered[first - issues.begin()].push_back(planned.name);
  }
  std::vector<SampledFamily> families;
  for (std::size_t i = 0; i < issues.size(); ++i) {
    if (covered[i].size() > kFewest)
      families.push_back(divide(issues[i], covered[i], order.configuration.require));
  }
  return families;
}

}  // namespace gamut
