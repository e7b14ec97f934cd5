// Text is judged as it came. Its passwords and tokens are withheld only where it is written down.
#pragma once

#include <functional>

#include "harness/support/process.h"

namespace gamut {

constexpr const char* kWithheld = "(withheld)";

// A variable is secret by its name, or because its value is a well-known kind of token or a URL with one.
bool is_secret(const std::string& name, const std::string& value);

Environment without_secrets(Environment environment);

struct Secret {
  std::string name;
  std::string value;
  // A short value is recognized only after this label, such as "--password=", which stood before it.
  std::string label;
};

class Secrets {
 public:
  Secrets();
  explicit Secrets(const Command& command);

  Secrets& add(const Environment& environment);
  Secrets& add_arguments(const Strings& words);
  Secrets& add_values(const Strings& values);

  bool empty() const { return secrets_.empty(); }
  // Returns the secrets that are long enough to be recognized anywhere.
  Strings values() const;

  // Each secret becomes kWithheld. `word_before` is the option or the variable whose value `text` may be.
  std::string hidden_in(std::string_view text, std::string_view word_before = "") const;
  Strings hidden_in_words(const Strings& words) const;
  // This puts what `replacement` returns in place of each secret.
  std::string replaced_in(std::string_view text, std::string_view word_before,
                          const std::function<std::string(const Secret&)>& replacement) const;
  std::string shell_word(std::string_view word, std::string_view word_before) const;

 private:
  struct Place {
    std::size_t start;
    const Secret* secret;

    std::size_t end() const { return start + secret->value.size(); }
  };

  void add_secret(const std::string& name, const std::string& value, const std::string& label);
  void add_within(const std::string& text);
  // The places are in their order in `text`, and no two overlap.
  std::vector<Place> places_in(std::string_view text, std::string_view word_before) const;

  std::vector<Secret> secrets_;
};

}  // namespace gamut
