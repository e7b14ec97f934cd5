#include "harness/support/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "harness/support/regex.h"

namespace gamut {
namespace {

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t substitution = diagonal + (lower(c) == lower(to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({substitution, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= ' ' && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xc0) != 0x80) return 0;
    code = code << 6 | (c & 0x3f);
  }
  constexpr std::array<char32_t, 5> kSmallest{0, 0, 0xa0, 0x800, 0x10000};
  const bool excluded =
      (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code < kSmallest.at(length) || excluded ? 0 : length;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(kSpace) - first + 1));
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end != 0) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += by.size())
    text.replace(at, part.size(), by);
  return text;
}

void append_new(Strings& list, const Strings& more) {
  for (const std::string& word : more) {
    if (!contains(list, word)) list.push_back(word);
  }
}

bool glob_matches(std::string_view pattern, std::string_view text) {
  // Gamut's globs have no classes of characters, so a bracket stands for itself.
  const std::string escaped = replaced(std::string(pattern), "[", "[[]");
  return fnmatch(escaped.c_str(), std::string(text).c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

bool any_glob_matches(const Strings& patterns, std::string_view text) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return glob_matches(pattern, text); });
}

std::string nearest(std::string_view word, const Strings& candidates) {
  const auto best =
      std::ranges::min_element(candidates, {}, [&](const std::string& c) { return edit_distance(word, c); });
  return best == candidates.end() ? "" : *best;
}

std::string suggestion(std::string_view word, const Strings& candidates, std::string_view prefix) {
  const std::string best = nearest(word, candidates);
  if (best.empty() || best == word || 2 * edit_distance(word, best) > std::max(word.size(), best.size()))
    return "";
  return fmt::format("; did you mean '{}{}'?", prefix, best);
}

std::string unknown_word(std::string_view what, std::string_view word, const Strings& valid) {
  return fmt::format("unknown {} '{}'; did you mean '{}'? (one of: {})", what, printable(word),
                     nearest(word, valid), join(valid, ", "));
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  return "'" + replaced(std::string(word), "'", R"('\'')") + "'";
}

std::string shell_words(Strings words) {
  for (std::string& word : words) word = shell_quoted(word);
  return join(words, " ");
}

std::string without_colour_codes(std::string text) {
  static const Regex escape_sequence(R"(\x1b(?:[\[(][ -?]*)?[ -~]?)");
  if (text.find('\x1b') == std::string::npos) return text;
  return escape_sequence.replaced_in(std::move(text), "");
}

std::string printable(std::string_view text) {
  const auto is_plain = [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  const std::string plain = without_colour_codes(std::string(text));
  std::string result;
  for (std::string_view rest = plain; !rest.empty();) {
    const std::size_t length = character_length(rest);
    result += rest.substr(0, length);
    if (length == 0 && rest[0] != '\r') result += '?';
    // A progress bar's carriage return must not join two words, and so hide an error.
    if (rest.size() > 1 && rest[0] == '\r' && rest[1] != '\n' && rest[1] != '\r') result += ' ';
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string first_lines(std::string_view text, std::size_t count) {
  Strings lines = split(printable(text), '\n');
  std::erase_if(lines, [](const std::string& line) { return trimmed(line).empty(); });
  lines.resize(std::min(lines.size(), count));
  return join(lines, "\n");
}

Digest& Digest::add(std::string_view text) {
  constexpr std::uint64_t kFnvPrime = 0x100000001b3;
  for (const char c : text) state_ = (state_ ^ static_cast<unsigned char>(c)) * kFnvPrime;
  state_ = (state_ ^ text.size()) * kFnvPrime;  // The size makes "ab", "c" differ from "a", "bc".
  return *this;
}

Digest& Digest::add(const Strings& texts) {
  for (const std::string& text : texts) add(text);
  return add("");
}

std::string Digest::hex() const {
  return fmt::format("{:016x}", state_);
}

}  // namespace gamut
