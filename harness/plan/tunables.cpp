#include "harness/plan/tunables.h"

#include "harness/judge/verdicts.h"
#include "harness/launch/suite_launch.h"
#include "harness/support/errors.h"
#include "harness/support/interrupt.h"

namespace gamut {
namespace {

// `fact` has the value, the named values and the description, each after the newline of the one before.
Tunable tunable_from(const std::string& name, const std::string& fact, const TunableFamily& family) {
  static const Regex parts(R"((?s)^([^\n]*)\n?([^\n]*)\n?(.*))");
  static const Regex named_value(R"((-?\d+)=([^,]+))");
  const Strings part = parts.groups_of_all(fact + "\n").at(0);
  Tunable tunable{family.prefix + name, part[0], {}, part[2]};
  for (const Strings& groups : named_value.groups_of_all(part[1]))
    tunable.choices.push_back({groups[1], groups[0]});
  if (!tunable.choices.empty() || !family.choices) return tunable;
  for (const Strings& groups : family.choices->groups_of_all(tunable.description))
    tunable.choices.push_back({join(groups, ""), std::to_string(tunable.choices.size())});
  return tunable;
}

}  // namespace

Tunables ask_for_tunables(const Configuration& configuration, const fs::path& probe,
                          const PlanInputs& inputs) {
  const std::vector<TunableFamily>& families = inputs.data.sweeps.families;
  Strings globs;
  for (const TunableFamily& family : families) append_new(globs, family.names);
  LaunchRequest request{
      configuration.launch.recipe, probe, 2, {inputs.data.cases.probe_tunables}, inputs.matrix.limits};
  request.recipe.environment[protocol::kTunablesToList] = join(globs, ",");
  const Transcript transcript = launch(request);
  throw_if_interrupted();
  if (const auto failure = judge_start(transcript, configuration)) throw SetupError(failure->detail);
  const CaseResult listing = judge_case(transcript, 0);
  if (listing.verdict != Verdict::pass) throw SetupError(listing.detail);
  Tunables tunables;
  for (const auto& [name, fact] : listing.facts) {
    const auto family = std::ranges::find_if(
        families, [&name = name](const TunableFamily& each) { return any_glob_matches(each.names, name); });
    if (family != families.end()) tunables.emplace(name, tunable_from(name, fact, *family));
  }
  return tunables;
}

}  // namespace gamut
