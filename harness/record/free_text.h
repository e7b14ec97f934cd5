#pragma once

#include <functional>

#include "harness/record/json_value.h"

namespace gamut {

// `word_before` is the option or the variable whose value the text may be.
using TextRewrite = std::function<std::string(std::string_view text, std::string_view word_before)>;

// Replaces each text of the value by what `rewrite` returns. Keys and verbatim fields stay as they are.
template <typename Value>
void rewrite_free_text(Value& value, const TextRewrite& rewrite, std::string_view word_before = "") {
  if constexpr (std::same_as<Value, std::string>) {
    value = rewrite(value, word_before);
  } else if constexpr (std::same_as<Value, Strings>) {
    std::string previous;
    for (std::string& word : value) previous = std::exchange(word, rewrite(word, previous));
  } else if constexpr (JsonOptional<Value>) {
    if (value) rewrite_free_text(*value, rewrite);
  } else if constexpr (JsonMap<Value>) {
    for (auto& [key, member] : value) rewrite_free_text(member, rewrite, key);
  } else if constexpr (std::same_as<Value, std::set<std::string>>) {
    Strings words(value.begin(), value.end());
    rewrite_free_text(words, rewrite);
    value = {words.begin(), words.end()};
  } else if constexpr (JsonList<Value>) {
    for (auto& element : value) rewrite_free_text(element, rewrite);
  } else if constexpr (!JsonScalar<Value>) {
    describe_fields(value, [&](const char* /*key*/, auto& field, unsigned options = 0) {
      if ((options & kVerbatim) == 0) rewrite_free_text(field, rewrite);
    });
  }
}

template <typename Value>
Value with_secrets_hidden(Value value, const Secrets& secrets) {
  if (secrets.empty()) return value;
  rewrite_free_text(value, [&](std::string_view text, std::string_view word_before) {
    return secrets.hidden_in(text, word_before);
  });
  return value;
}

}  // namespace gamut
