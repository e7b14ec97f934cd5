#include "harness/support/secrets.h"

#include <algorithm>

#include "harness/support/regex.h"

namespace gamut {
namespace {

// A shorter value, such as "1" or "true", is everywhere in a log.
constexpr std::size_t kShortestSought = 6;

}  // namespace

bool is_secret(const std::string& name, const std::string& value) {
  static const Regex by_name(
      "(?i)token|secret|passw(or)?d|passphrase|credential|precondition_transports|"
      "(api|access|private|license)key|(^|_)(pass|pat|pwd_?hash|auth|cookie|jwt|key)($|_)");
  static const Regex by_value(R"(://[^/\s:]*:[^/\s]+@|^(gh[pousr]_|github_pat_|glpat-))");
  return by_name.found_in(name) || by_value.found_in(value);
}

Environment without_secrets(Environment environment) {
  for (auto& [name, value] : environment) {
    if (is_secret(name, value)) value = kWithheld;
  }
  return environment;
}

Secrets::Secrets(const Environment& more) {
  for (const Environment& environment : {own_environment(), more}) {
    for (const auto& [name, value] : environment) {
      if (!is_secret(name, value)) continue;
      // Logs are read a line at a time.
      std::ranges::copy_if(split(value, '\n'), std::back_inserter(values_),
                           [](const std::string& line) { return line.size() >= kShortestSought; });
    }
  }
  std::ranges::sort(values_, std::greater(), &std::string::size);
}

std::string Secrets::hidden_in(std::string text) const {
  for (const std::string& value : values_) text = replaced(std::move(text), value, kWithheld);
  return text;
}

}  // namespace gamut
