#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <string>

namespace gamut {

enum class Verdict { pass, fail, crash, hang, noisy, unsupported, blocked };

inline constexpr std::array<const char*, 7> kVerdictNames{"pass",  "fail",        "crash",  "hang",
                                                          "noisy", "unsupported", "blocked"};

inline std::string name(Verdict verdict) {
  return kVerdictNames.at(static_cast<std::size_t>(verdict));
}

inline Verdict parse_verdict(const std::string& word) {
  const auto* found = std::ranges::find(kVerdictNames, word);
  if (found == kVerdictNames.end()) throw std::invalid_argument("'" + word + "' is not a verdict");
  return static_cast<Verdict>(found - kVerdictNames.begin());
}

// A known way round a failure, and the verdict that it led to.
struct TriedWay {
  std::map<std::string, std::string> environment;
  Verdict verdict = Verdict::blocked;
};

// The case ran, and the verdict is about the stack.
inline bool was_tested(Verdict verdict) {
  return verdict != Verdict::unsupported && verdict != Verdict::blocked;
}

inline bool is_failure(Verdict verdict) {
  return was_tested(verdict) && verdict != Verdict::pass;
}

}  // namespace gamut
