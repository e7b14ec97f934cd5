#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/support/process.h"

namespace re2 {
class RE2;
}

namespace gamut {

// RE2 matches in linear time, whatever a log holds.
class Regex {
 public:
  explicit Regex(const std::string& pattern);

  static std::string escaped(std::string_view text);

  const std::string& text() const;
  bool found_in(std::string_view text) const;
  // Returns the first line that has a match, or the end of the lines.
  auto first_line_in(const Strings& lines) const {
    return std::ranges::find_if(lines, [this](const std::string& line) { return found_in(line); });
  }
  bool found_in_any(const Strings& lines) const { return first_line_in(lines) != lines.end(); }
  std::optional<std::string> capture(std::string_view text) const;
  // Returns the groups of each match. A group that took no part is "".
  std::vector<std::vector<std::string>> groups_of_all(std::string_view text) const;
  // Each match gives way to `rewrite`, in which \1 is its first group.
  std::string replaced_in(std::string text, const std::string& rewrite) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

inline bool any_found_in(const std::vector<Regex>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const Regex& pattern) { return pattern.found_in(text); });
}

class RegexSet {
 public:
  explicit RegexSet(const std::vector<Regex>& patterns);

  void find_in(std::string_view text, std::vector<int>& found) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace gamut
