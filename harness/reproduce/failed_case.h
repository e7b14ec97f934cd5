#pragma once

#include "harness/matrix/matrix.h"
#include "harness/model/result.h"

namespace gamut {

// All that is known of the case to reproduce.
struct FailedCase {
  Configuration configuration;
  CaseResult result;
  int ranks = 0;
  Origin origin{};
  Limits limits{};
  std::optional<StackSpec> stack{};  // Without it, nothing can be launched.
  std::string why_no_stack{};
  Strings history{};  // These sentences say since when the case fails.

  // Returns the failure to reproduce. One that no known defect explains comes first.
  const Failure& failure() const {
    return *std::ranges::min_element(result.failures, {}, [](const Failure& each) {
      return std::pair(!each.known_defect.empty(), each.kind == FailureKind::printed_error);
    });
  }

  const KnownDefect* known_defect() const {
    const std::vector<KnownDefect>& defects = configuration.required.known_defects;
    const auto found = std::ranges::find(defects, failure().known_defect, &KnownDefect::id);
    return found != defects.end() ? &*found : nullptr;
  }
};

}  // namespace gamut
