#pragma once

#include "harness/support/named_enum.h"
#include "harness/support/process.h"

namespace gamut {

enum class Verdict { pass, fail, crash, hang, noisy, unsupported, blocked };
constexpr auto enum_names(Verdict /*unused*/) {
  return std::array{"pass", "fail", "crash", "hang", "noisy", "unsupported", "blocked"};
}
constexpr std::size_t kVerdictCount = enum_names(Verdict{}).size();

// A workaround that Gamut tried, and the verdict that it led to.
struct TriedWorkaround {
  Environment environment;
  Verdict verdict = Verdict::blocked;
};

// Whether the case ran, so that the verdict is about the stack.
inline bool was_tested(Verdict verdict) {
  return verdict != Verdict::unsupported && verdict != Verdict::blocked;
}

inline bool is_failure(Verdict verdict) {
  return was_tested(verdict) && verdict != Verdict::pass;
}

}  // namespace gamut
