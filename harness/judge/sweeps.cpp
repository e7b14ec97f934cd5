#include "harness/judge/sweeps.h"

namespace gamut {
namespace {

// UCX spells one value out for each of its uses, as in "intra:1K,inter:1K".
bool reads_as(const std::string& reading, const std::string& expected) {
  const auto is_expected = [&](const std::string& part) { return part.ends_with(":" + expected); };
  const Strings parts = split(reading, ',');
  // Releases of UCX differ in how they spell a switch.
  const bool is_same_switch = (expected == "n" && reading == "no") || (expected == "y" && reading == "yes");
  return reading == expected || is_same_switch || (!parts.empty() && std::ranges::all_of(parts, is_expected));
}

// The lines of a returned error belong together. A printed line may have a cause of its own.
bool only_says(const Failure& failure, const Regex& message) {
  if (failure.kind == FailureKind::error) return message.found_in(failure.text);
  const auto says_it = [&](const std::string& line) { return message.found_in(line); };
  return failure.kind == FailureKind::printed_error && says_it(failure.text) &&
         std::ranges::all_of(split(failure.text, '\n'), says_it);
}

}  // namespace

std::string setting_without_effect(const RankFacts& rank, const Configuration& configuration) {
  for (const auto& [tunable, expected] : configuration.required.readings) {
    const auto reading = rank.tunables.find(tunable);
    if (reading == rank.tunables.end())
      return fmt::format("the setting did not take effect: rank {} did not report {}", rank.rank, tunable);
    if (!reads_as(reading->second, expected))
      return fmt::format("the setting did not take effect: on rank {}, {} is {}, not {}", rank.rank, tunable,
                         reading->second, expected);
  }
  return "";
}

void withdraw_if_refused(CaseResult& result, const Configuration& configuration, const SweepData& data) {
  if (configuration.setting.empty() || !is_failure(result.verdict) || result.failures.empty()) return;
  const auto is_refusal = [&](const Failure& failure) {
    return std::ranges::any_of(data.refusals, [&](const SettingRefusal& refusal) {
      return any_glob_matches(refusal.settings, configuration.setting) && only_says(failure, refusal.says);
    });
  };
  if (!std::ranges::all_of(result.failures, is_refusal)) return;
  result.verdict = Verdict::unsupported;
  result.detail = "the stack refused the setting for this case's arguments\n" + result.failures[0].text;
  result.failures.clear();
}

}  // namespace gamut
