// Withholds the secrets of a JSON value, whatever fields it has.
#pragma once

#include "harness/support/secrets.h"

namespace gamut {

// Whether the text under this key is a name or one of a fixed set of words, by which a reader finds its way.
// Such text is left alone even if some secret variable happens to have it as its value.
bool is_structural_key(std::string_view key);

// Whether the object under this key has keys that a user or a rank chose, as a table of variables has.
bool has_free_keys(std::string_view key);

// Replaces each free text in an nlohmann JSON value by `rewrite(text, word_before)`. Keys are never changed.
template <typename Json, typename Rewrite>
void rewrite_free_text(Json& value, const Rewrite& rewrite, const std::string& own_key = "") {
  if (value.is_string()) {
    // A configuration's launcher is a name, but a recipe's is a command.
    if (!is_structural_key(own_key) && own_key != "launcher")
      value = rewrite(value.template get_ref<const std::string&>(), "");
  } else if (value.is_array()) {
    std::string word_before;
    for (Json& element : value) {
      if (element.is_structured()) rewrite_free_text(element, rewrite);
      if (!element.is_string() || is_structural_key(own_key)) continue;
      std::string word = element.template get<std::string>();
      element = rewrite(word, word_before);
      word_before = std::move(word);
    }
  } else if (value.is_object() && !is_structural_key(own_key)) {
    for (auto member = value.begin(); member != value.end(); ++member) {
      if (member->is_string() && has_free_keys(own_key)) {
        *member = rewrite(member->template get_ref<const std::string&>(), member.key());
      } else {
        rewrite_free_text(*member, rewrite, member.key());
      }
    }
  }
}

template <typename Json>
Json with_secrets_hidden(Json value, const Secrets& secrets) {
  rewrite_free_text(value, [&](std::string_view text, std::string_view word_before) {
    return secrets.hidden_in(text, word_before);
  });
  return value;
}

}  // namespace gamut
