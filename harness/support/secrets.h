// Keeps passwords and tokens out of what is written down. A variable is secret by its name, or by a URL with
// a password in its value.
#pragma once

#include "harness/support/process.h"

namespace gamut {

constexpr const char* kWithheld = "(withheld)";

bool is_secret(const std::string& name, const std::string& value);

// With kWithheld for each secret value.
Environment without_secrets(Environment environment);

// The secret values of this process's environment, and of `more`.
class Secrets {
 public:
  explicit Secrets(const Environment& more = {});

  std::string hidden_in(std::string text) const;

 private:
  Strings values_;
};

}  // namespace gamut
