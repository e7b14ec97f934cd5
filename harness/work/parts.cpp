#include "harness/work/parts.h"

#include "harness/launch/job_recipe.h"
#include "harness/work/sampling.h"

namespace gamut {
namespace {

// With these limits, a part of the level `standard` takes a few seconds.
constexpr std::size_t kMostCasesTogether = 400;
constexpr std::size_t kMostCasesAlone = 6;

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

void add_group(const CaseList& cases, const Configuration& configuration, std::vector<Part>& parts) {
  CaseList hanging;
  CaseList alone;
  CaseList timed;
  CaseList together;
  for (const PlannedCase* planned : cases) {
    if (is_expected_to_hang(*planned, configuration)) {
      hanging.push_back(planned);
    } else if (runs_alone(*planned, configuration)) {
      alone.push_back(planned);
    } else if (planned->traits.times_messages) {
      timed.push_back(planned);
    } else {
      together.push_back(planned);
    }
  }
  add_parts(hanging, 1, /*expects_hang=*/true, parts);
  add_parts(alone, kMostCasesAlone, /*expects_hang=*/false, parts);
  add_parts(timed, kMostCasesTogether, /*expects_hang=*/false, parts);
  add_parts(together, kMostCasesTogether, /*expects_hang=*/false, parts);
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
  // A sample speaks for the rest of its family, so the family stays in one part.
  std::set<std::string> in_families;
  for (const SampledFamily& family : sampled_families(order)) {
    Strings names = family.sample;
    append(names, family.rest);
    in_families.insert(names.begin(), names.end());
    add_parts(cases_named(order.job, names), names.size(), family.defect->has(FailureKind::hang), parts);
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
