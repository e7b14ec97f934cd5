#include "harness/judge/sweeps.h"

namespace gamut {
namespace {

// UCX spells one value out for each of its uses, as in "intra:1K,inter:1K".
bool reads_as(const std::string& reading, const std::string& expected) {
  const auto is_expected = [&](const std::string& part) { return part.ends_with(":" + expected); };
  const Strings parts = split(reading, ',');
  return reading == expected || (!parts.empty() && std::ranges::all_of(parts, is_expected));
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
  const auto is_refusal = [&](const Failure& failure) {
    return failure.kind == FailureKind::error && any_found_in(data.refusals, failure.text);
  };
  if (configuration.setting.empty() || result.verdict != Verdict::fail || result.failures.empty() ||
      !std::ranges::all_of(result.failures, is_refusal))
    return;
  result.verdict = Verdict::unsupported;
  result.detail = "the stack refused the algorithm for this case's arguments\n" + result.failures[0].text;
  result.failures.clear();
}

}  // namespace gamut
