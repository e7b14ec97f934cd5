// Keeps passwords and tokens out of what is written down. Text is judged as it came, and its secrets are
// withheld only where it is written.
#pragma once

#include <functional>

#include "harness/support/process.h"

namespace gamut {

constexpr const char* kWithheld = "(withheld)";

// A variable is secret by its name, or because its value is a well-known kind of token or a URL with one.
bool is_secret(const std::string& name, const std::string& value);

// With kWithheld for each secret value.
Environment without_secrets(Environment environment);

struct Secret {
  std::string name;  // of the variable from which a shell command takes it
  std::string value;
  // What stood before the value, such as "--password=". A short value is recognized only after that.
  std::string label;
};

// The secrets that Gamut has been given, from whatever source.
class Secrets {
 public:
  // Those of this process's environment and of its command line.
  Secrets();
  // Those of this process's environment and of `command`.
  explicit Secrets(const Command& command);

  Secrets& add(const Environment& environment);
  // Looks for words such as --password=VALUE, --token VALUE, NAME=VALUE and https://VALUE@host.
  Secrets& add_arguments(const Strings& words);
  Secrets& add_values(const Strings& values);

  // Those that are long enough to be recognized anywhere.
  Strings values() const;

  // With kWithheld for each secret. `word_before` is the option or the variable whose value `text` may be.
  std::string hidden_in(std::string_view text, std::string_view word_before = "") const;
  // With what `stand_in` returns for each secret.
  std::string replaced_in(std::string_view text, std::string_view word_before,
                          const std::function<std::string(const Secret&)>& stand_in) const;
  // One word of a shell command, which takes each secret from a variable.
  std::string shell_word(std::string_view word, std::string_view word_before) const;

 private:
  struct Place {
    std::size_t start;
    const Secret* secret;

    std::size_t end() const { return start + secret->value.size(); }
  };

  void add_secret(const std::string& name, const std::string& value, const std::string& label);
  void add_within(const std::string& text);
  // In their order in `text`. No two overlap.
  std::vector<Place> places_in(std::string_view text, std::string_view word_before) const;

  std::vector<Secret> secrets_;  // the longest first
};

}  // namespace gamut
