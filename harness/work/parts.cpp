#include "harness/work/parts.h"

#include "harness/launch/job_recipe.h"
#include "harness/work/sampling.h"

namespace gamut {
namespace {

// With these limits, a part of the level `standard` takes a few seconds.
constexpr std::size_t kMostCasesTogether = 400;
constexpr std::size_t kMostCasesAlone = 6;
constexpr std::size_t kMostCasesThatMayCrash = 24;
constexpr std::size_t kMostCasesInSmallGroup = 50;
constexpr std::size_t kFewestSampledInShare = 8;

std::size_t supported_cases(const CaseList& cases) {
  return static_cast<std::size_t>(std::ranges::count(cases, false, &PlannedCase::is_unsupported));
}

// Cuts the cases into parts of about the same length. An unsupported case takes no time, and is not counted.
void add_parts(const CaseList& cases, std::size_t most, bool expects_hang, std::vector<Part>& parts) {
  const std::size_t supported = std::max<std::size_t>(supported_cases(cases), 1);
  const std::size_t count = (supported + most - 1) / most;
  const std::size_t first = parts.size();
  std::size_t passed = 0;
  for (const PlannedCase* planned : cases) {
    const std::size_t index = first + std::min(passed * count / supported, count - 1);
    if (index == parts.size()) parts.push_back({{}, expects_hang});
    parts.back().cases.push_back(*planned);
    if (!planned->is_unsupported) ++passed;
  }
}

bool may_show_now_and_then(FailureKind kind, const PlannedCase& planned, const Configuration& configuration) {
  return !planned.is_unsupported &&
         std::ranges::any_of(configuration.required.known_defects, [&](const KnownDefect& defect) {
           return defect.intermittent && defect.has(kind) &&
                  defect.covers(planned.name, planned.traits.memory);
         });
}

// After a crash, the cases that had passed in its launch run again. So those that may crash are kept apart.
void add_group(const CaseList& cases, const Configuration& configuration, std::vector<Part>& parts) {
  CaseList hanging;
  CaseList alone;
  CaseList timed;
  CaseList may_crash;
  CaseList together;
  for (const PlannedCase* planned : cases) {
    if (is_expected_to_hang(*planned, configuration)) {
      hanging.push_back(planned);
    } else if (runs_alone(*planned, configuration)) {
      alone.push_back(planned);
    } else if (planned->traits.times_messages) {
      timed.push_back(planned);
    } else if (may_show_now_and_then(FailureKind::crash, *planned, configuration)) {
      may_crash.push_back(planned);
    } else {
      together.push_back(planned);
    }
  }
  add_parts(hanging, 1, /*expects_hang=*/true, parts);
  add_parts(alone, kMostCasesAlone, /*expects_hang=*/false, parts);
  add_parts(timed, kMostCasesTogether, /*expects_hang=*/false, parts);
  add_parts(may_crash, kMostCasesThatMayCrash, /*expects_hang=*/false, parts);
  // Tracing a printed error runs the cases of its part several times. A small group has long cases, and is
  // halved. A large one is not, since some of its cases fail only after the traffic of earlier ones.
  const bool may_print = std::ranges::any_of(together, [&](const PlannedCase* planned) {
    return may_show_now_and_then(FailureKind::printed_error, *planned, configuration);
  });
  const std::size_t supported = supported_cases(together);
  const bool is_halved = may_print && supported > kMostCasesAlone && supported <= kMostCasesInSmallGroup;
  add_parts(together, is_halved ? (supported + 1) / 2 : kMostCasesTogether, /*expects_hang=*/false, parts);
}

// A sample speaks for the rest of its family, so the family stays in one part. Where a defect only prints an
// error, the rest runs anyway. Such a family is dealt out, and each part gets a share of the sample.
void add_family(const SampledFamily& family, const Job& job, std::vector<Part>& parts) {
  const bool only_prints =
      family.defect->kinds == std::vector{FailureKind::printed_error} && !family.defect->blocks;
  std::vector<Strings> shares(
      only_prints ? std::max<std::size_t>(family.sample.size() / kFewestSampledInShare, 1) : 1);
  for (const Strings* names : {&family.sample, &family.rest}) {
    for (std::size_t i = 0; i < names->size(); ++i) shares[i % shares.size()].push_back((*names)[i]);
  }
  for (const Strings& names : shares)
    add_parts(cases_named(job, names), names.size(), family.defect->has(FailureKind::hang), parts);
}

}  // namespace

bool runs_alone(const PlannedCase& planned, const Configuration& configuration) {
  const auto spoils_launch = [&](const KnownDefect& defect) {
    const bool stops_launch = defect.blocks || defect.has(FailureKind::crash) ||
                              defect.has(FailureKind::hang) || defect.has(FailureKind::printed_error);
    return stops_launch && always_shows_in(planned, defect);
  };
  return (planned.owns_launch && !planned.is_unsupported) ||
         std::ranges::any_of(configuration.required.known_defects, spoils_launch);
}

std::vector<Part> parts_of(const WorkOrder& order) {
  std::vector<Part> parts;
  std::set<std::string> in_families;
  for (const SampledFamily& family : sampled_families(order)) {
    in_families.insert(family.sample.begin(), family.sample.end());
    in_families.insert(family.rest.begin(), family.rest.end());
    add_family(family, order.job, parts);
  }
  for (auto [ranks, names] : order.job.cases_by_ranks()) {
    std::erase_if(names, [&](const std::string& name) { return in_families.contains(name); });
    add_group(cases_named(order.job, names), order.configuration, parts);
  }
  std::ranges::stable_sort(parts, std::greater(),
                           [](const Part& part) { return std::pair(part.expects_hang, part.cases.size()); });
  return parts;
}

}  // namespace gamut
