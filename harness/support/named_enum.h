#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "harness/support/text.h"

namespace gamut {

// An enumeration has names if `enum_names(Enum)` lists them, in the order of its values.
template <typename Enum>
concept NamedEnum = requires(Enum value) {
  enum_names(value);
};

template <NamedEnum Enum>
std::string name(Enum value) {
  return enum_names(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
Strings all_names() {
  constexpr auto kNames = enum_names(Enum{});
  return {kNames.begin(), kNames.end()};
}

template <NamedEnum Enum>
std::optional<Enum> value_named(std::string_view word) {
  constexpr auto kNames = enum_names(Enum{});
  const auto* found = std::ranges::find(kNames, word);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Enum>(found - kNames.begin());
}

// Each word has to be a name of the enumeration.
template <NamedEnum Enum>
std::vector<Enum> values_named(const Strings& words) {
  std::vector<Enum> values;
  for (const std::string& word : words) values.push_back(value_named<Enum>(word).value());
  return values;
}

template <NamedEnum Enum>
Strings names_of(const std::vector<Enum>& values) {
  Strings names;
  for (const Enum value : values) names.push_back(name(value));
  return names;
}

}  // namespace gamut
