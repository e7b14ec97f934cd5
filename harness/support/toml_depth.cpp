#include "harness/support/toml_depth.h"

#include <algorithm>
#include <string>
#include <vector>

namespace gamut {
namespace {

std::size_t end_of_toml_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string three_quotes(3, quote);
  const bool has_lines = text.substr(start).starts_with(three_quotes);
  for (std::size_t at = start + (has_lines ? 3 : 1); at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (!has_lines && (text[at] == quote || text[at] == '\n')) {
      return at;
    } else if (has_lines && text.substr(at).starts_with(three_quotes)) {
      // The string may itself end in quotes.
      return std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

}  // namespace

std::optional<std::size_t> line_nested_beyond(std::string_view text, std::size_t limit) {
  std::vector<std::size_t> open_levels{0};  // The entries of each open level start at this depth.
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') {
      at = end_of_toml_string(text, at);
    } else if (c == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (c == '.') {
      ++depth;
    } else if (c == '[' || c == '{') {
      open_levels.push_back(++depth);
    } else if (c == ',' || c == '\n') {
      depth = open_levels.back();
    } else if ((c == ']' || c == '}') && open_levels.size() > 1) {
      open_levels.pop_back();
      depth = open_levels.back();
    }
    if (depth > limit) return 1 + std::ranges::count(text.substr(0, at), '\n');
  }
  return std::nullopt;
}

}  // namespace gamut
