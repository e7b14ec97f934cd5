#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace gamut {

// An RE2 pattern, which matches in linear time whatever a log holds.
class Regex {
 public:
  // Throws std::invalid_argument with the cause.
  explicit Regex(const std::string& pattern);

  bool found_in(std::string_view text) const;
  // The first group of the first match.
  std::optional<std::string> capture(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace gamut
