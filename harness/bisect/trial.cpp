#include "harness/bisect/trial.h"

namespace gamut {

const std::pair<const std::string, Outcome>* Symptom::example(const Trial& trial) const {
  const auto found = std::ranges::find_if(trial.cases, [&](const auto& entry) {
    return entry.second.sign == sign && !std::ranges::binary_search(shared, entry.first);
  });
  return found == trial.cases.end() ? nullptr : &*found;
}

// Another failure may have come first and hidden this one. Mere noise hides nothing.
Sight Symptom::in(const Trial& trial) const {
  if (!trial.problem.empty()) return {Sight::unknown, trial.problem};
  if (example(trial) != nullptr) return {Sight::shown};
  std::size_t clean = 0;
  std::string why = "none of the symptom's cases ran";
  if (const auto launch = trial.cases.find(kLaunch); launch != trial.cases.end())
    why += ": " + launch->second.detail;
  for (const auto& [case_name, usual_sign] : cases) {
    const auto found = trial.cases.find(case_name);
    if (found == trial.cases.end()) continue;
    const Outcome& outcome = found->second;
    if (outcome.verdict == Verdict::pass || outcome.verdict == Verdict::noisy ||
        (is_failure(outcome.verdict) && outcome.sign == usual_sign)) {
      ++clean;
    } else {
      why = (is_failure(outcome.verdict) ? "another symptom, " : "") + name(outcome.verdict) + ": " +
            outcome.detail;
    }
  }
  return 2 * clean > cases.size() ? Sight{Sight::absent} : Sight{Sight::unknown, why};
}

std::optional<Symptom> symptom_between(const Trial& good, const Trial& bad, const std::string& wanted,
                                       bool with_known_issues) {
  std::map<std::string, Symptom> by_sign;
  for (const auto& [case_name, outcome] : bad.cases) {
    const auto before = good.cases.find(case_name);
    const bool counts =
        wanted.empty() ? with_known_issues || outcome.known_issue.empty() : outcome.sign == wanted;
    if (counts && is_failure(outcome.verdict) && before != good.cases.end() &&
        was_tested(before->second.verdict) && before->second.sign != outcome.sign)
      by_sign[outcome.sign].cases[case_name] = before->second.sign;
  }
  if (by_sign.empty()) return std::nullopt;
  auto [sign, symptom] =
      *std::ranges::max_element(by_sign, {}, [](const auto& entry) { return entry.second.cases.size(); });
  symptom.sign = sign;
  for (const auto& [case_name, outcome] : good.cases) {
    if (outcome.sign == sign) symptom.shared.push_back(case_name);
  }
  return symptom;
}

}  // namespace gamut
