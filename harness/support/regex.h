#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace gamut {

// An RE2 pattern, which matches in linear time whatever a log holds.
class Regex {
 public:
  // Throws std::invalid_argument with the cause.
  explicit Regex(const std::string& pattern);

  // A pattern that matches `text` and nothing else.
  static std::string escaped(std::string_view text);

  const std::string& text() const;
  bool found_in(std::string_view text) const;
  // The first group of the first match.
  std::optional<std::string> capture(std::string_view text) const;
  // For each match, its groups. A group that took no part is "".
  std::vector<std::vector<std::string>> groups_of_all(std::string_view text) const;
  // Each match gives way to `rewrite`, in which \1 is its first group.
  std::string replaced_in(std::string text, const std::string& rewrite) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

// Many patterns, all tried in one pass over a text.
class RegexSet {
 public:
  explicit RegexSet(const std::vector<Regex>& patterns);

  // The indices of those that are found, in no order.
  void find_in(std::string_view text, std::vector<int>& found) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace gamut
