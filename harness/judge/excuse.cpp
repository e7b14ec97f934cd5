#include "harness/judge/excuse.h"

#include "harness/model/repeated_results.h"

namespace gamut {
namespace {

Excuse excuse_for(const Failure& failure, const CaseResult& result, const Circumstances& circumstances) {
  if (!failure.known_defect.empty() && !circumstances.strict) return Excuse::known_defect;
  if (is_only_advice(failure, result)) return Excuse::advice;
  if (failure.reports_fault) return Excuse::fault_reported;
  if (circumstances.baseline != nullptr && had_failure(*circumstances.baseline, failure, result))
    return Excuse::baseline;
  return Excuse::none;
}

// Each failure needs an excuse. Of several, the result gets the last in the order of `Excuse`.
Excuse excuse_for_failures(const CaseResult& result, const Circumstances& circumstances) {
  Excuse overall = Excuse::none;
  for (const Failure& failure : result.failures) {
    const Excuse own = excuse_for(failure, result, circumstances);
    if (own == Excuse::none) return Excuse::none;
    overall = std::max(overall, own);
  }
  return overall;
}

bool was_only_tried(const CaseResult& result, const Configuration& configuration) {
  if (configuration.is_blocked()) return !configuration.required.must_start;
  const OptionalLibrary* library = configuration.missing_library(result.name);
  return library != nullptr && !library->is_named && !library->problem.empty();
}

Excuse excuse_for(const CaseResult& result, const Configuration& configuration,
                  const Circumstances& circumstances) {
  if (result.verdict == Verdict::pass || result.required) return Excuse::none;
  if (result.verdict == Verdict::unsupported) return Excuse::unsupported;
  if (was_only_tried(result, configuration)) return Excuse::not_named;
  if (result.verdict != Verdict::blocked) return excuse_for_failures(result, circumstances);
  if (circumstances.is_left_out && !configuration.is_blocked()) return Excuse::left_out;
  // The rank stopped at the kernel, so what failed before has a cause of its own.
  if (result.is_beyond_softgpu) {
    const bool is_explained =
        result.failures.empty() || excuse_for_failures(result, circumstances) != Excuse::none;
    return is_explained ? Excuse::softgpu_limit : Excuse::none;
  }
  return !result.known.ids.empty() && !circumstances.strict ? Excuse::known_defect : Excuse::none;
}

}  // namespace

void excuse(CaseResult& result, const Configuration& configuration, const Circumstances& circumstances) {
  result.required = any_glob_matches(configuration.required.must_pass, result.name);
  result.excuse = excuse_for(result, configuration, circumstances);
}

bool had_failure(const CaseResult& earlier, const Failure& failure, const CaseResult& later) {
  if (!is_failure(earlier.verdict) || ran_other_programs(earlier, later) || fails_more_often(earlier, later))
    return false;
  // The text of a crash or a hang says little, so what the stack printed has to agree too.
  const bool says_little = failure.kind == FailureKind::crash || failure.kind == FailureKind::hang;
  if (says_little && earlier.diagnoses != later.diagnoses) return false;
  const auto is_same_failure = [&](const Failure& old) {
    // A case goes from short messages to long ones, so it now dies at a length that used to work.
    const bool fails_sooner =
        says_little && old.call.count && failure.call.count && *failure.call.count < *old.call.count;
    return are_alike(old, failure) && !fails_sooner;
  };
  // Most failures come again word for word, and those are far quicker to compare.
  const auto is_same_in_same_words = [&](const Failure& old) {
    return old.text == failure.text && is_same_failure(old);
  };
  return std::ranges::any_of(earlier.failures, is_same_in_same_words) ||
         std::ranges::any_of(earlier.failures, is_same_failure);
}

bool is_only_advice(const Failure& failure, const CaseResult& result) {
  return result.advice && (failure.kind == FailureKind::wrong_data ||
                           failure.kind == FailureKind::wrong_status || failure.kind == FailureKind::check);
}

}  // namespace gamut
