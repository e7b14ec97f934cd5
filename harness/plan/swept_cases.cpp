#include "harness/plan/swept_cases.h"

#include "harness/judge/sweeps.h"

namespace gamut {
namespace {

// Which of a case's calls have a shape.
enum class Fit { none, some, all };

bool makes_call(const PlannedCase& planned, const Strings& globs) {
  return globs.empty() || std::ranges::any_of(planned.calls, [&](const std::string& call) {
           return any_glob_matches(globs, call);
         });
}

Fit fit_of(const PlannedCase& planned, const CallShape& shape, const Configuration& configuration) {
  const auto is_among = [&](const Strings& globs) {
    return any_glob_matches(globs, planned.name) || any_glob_matches(globs, planned.section);
  };
  if (!makes_call(planned, shape.calls) || (shape.needs_device_memory && !planned.needs_gpu_aware_mpi))
    return Fit::none;
  const int nodes =
      planned.traits.takes_all_nodes() ? configuration.launch.all_nodes : configuration.launch.recipe.nodes;
  if (shape.fills_nodes && (planned.ranks <= nodes || planned.ranks % nodes != 0)) return Fit::none;
  if (is_among(shape.varies_in)) return Fit::some;
  const bool has_ranks = !shape.ranks || shape.ranks->found_in(std::to_string(planned.ranks));
  const bool is_met =
      has_ranks && (shape.met_by.empty() || is_among(shape.met_by)) && !is_among(shape.broken_by);
  return is_met ? Fit::all : Fit::none;
}

// Cases that measure, or that take a launch or the machine to themselves, cost too much to run so often.
bool is_worth_sweeping(const PlannedCase& planned, const Configuration& configuration) {
  const CaseTraits& traits = planned.traits;
  const bool lacks_memory =
      !configuration.device.has_gpu() &&
      std::ranges::any_of(traits.memory, [](const std::string& kind) { return kind != "host"; });
  return planned.ranks > 1 && !planned.is_unsupported && planned.withheld.empty() && !lacks_memory &&
         !planned.owns_launch && !traits.times_messages && !traits.times_links && !traits.fills_memory;
}

// Returns "" for a case that can be judged under the setting.
std::string unmet_condition(const PlannedCase& planned, const SweptSetting& setting,
                            const Configuration& configuration, const SweepData& data) {
  for (const AlgorithmCondition* condition : setting.conditions) {
    for (const std::string& name : condition->needs) {
      const CallShape& shape = data.shape(name);
      const Fit fit = fit_of(planned, shape, configuration);
      // Where the stack falls back, the other calls of the case have to be right too.
      if (fit == Fit::all || (fit == Fit::some && condition->falls_back)) continue;
      if (fit == Fit::some && planned.traits.is_generated && !shape.outside.empty()) continue;
      return fmt::format("the algorithm is only for {}, and {} outside that condition", shape.words,
                         fit == Fit::some ? "some calls of this case are" : "this case is");
    }
  }
  return "";
}

}  // namespace

std::vector<PlannedCase> cases_under(const SweptSetting& setting, const std::vector<PlannedCase>& cases,
                                     const Configuration& configuration, const SweepData& data) {
  std::vector<PlannedCase> affected;
  for (const PlannedCase& planned : cases) {
    const auto fits = [&](const std::string& shape) {
      return fit_of(planned, data.shape(shape), configuration) != Fit::none;
    };
    if (!is_worth_sweeping(planned, configuration) || !makes_call(planned, setting.calls) ||
        !std::ranges::all_of(setting.rule->affects, fits))
      continue;
    affected.push_back(planned);
    affected.back().withheld = unmet_condition(planned, setting, configuration, data);
  }
  return affected;
}

std::string operations_to_avoid(const SweptSetting& setting, const SweepData& data) {
  Strings triggers;
  for (const AlgorithmCondition* condition : setting.conditions) {
    for (const std::string& name : condition->needs) {
      const std::string& outside = data.shape(name).outside;
      // The trigger names no call, since an MPI builds some collectives out of others.
      if (!condition->falls_back && !outside.empty())
        append_new(triggers, {fmt::format("{}:avoid:{}", kOutsideConditions, outside)});
    }
  }
  return join(triggers, ";");
}

bool is_always_stopped(const PlannedCase& planned, const Configuration& unswept) {
  return !planned.traits.is_generated &&
         std::ranges::any_of(unswept.required.known_defects, [&](const KnownDefect& defect) {
           const bool stops = defect.blocks || defect.has(FailureKind::crash) ||
                              defect.has(FailureKind::hang) || defect.has(FailureKind::error);
           return stops && always_shows_in(planned, defect);
         });
}

}  // namespace gamut
