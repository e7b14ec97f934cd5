#include "harness/support/regex.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <stdexcept>

namespace gamut {

Regex::Regex(const std::string& pattern) : compiled_(std::make_shared<re2::RE2>(pattern, re2::RE2::Quiet)) {
  if (!compiled_->ok()) throw std::invalid_argument(compiled_->error());
}

std::string Regex::escaped(std::string_view text) {
  return re2::RE2::QuoteMeta({text.data(), text.size()});
}

const std::string& Regex::text() const {
  return compiled_->pattern();
}

bool Regex::found_in(std::string_view text) const {
  return re2::RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<std::string> Regex::capture(std::string_view text) const {
  std::string group;
  if (!re2::RE2::PartialMatch({text.data(), text.size()}, *compiled_, &group)) return std::nullopt;
  return group;
}

std::vector<std::vector<std::string>> Regex::groups_of_all(std::string_view text) const {
  std::vector<std::vector<std::string>> matches;
  const int count = 1 + compiled_->NumberOfCapturingGroups();
  std::vector<re2::StringPiece> pieces(count);
  std::size_t at = 0;
  while (at < text.size() && compiled_->Match({text.data(), text.size()}, at, text.size(),
                                              re2::RE2::UNANCHORED, pieces.data(), count)) {
    std::vector<std::string>& groups = matches.emplace_back();
    for (int i = 1; i < count; ++i) groups.emplace_back(pieces[i].begin(), pieces[i].end());
    at = std::max<std::size_t>(at + 1, pieces[0].data() + pieces[0].size() - text.data());
  }
  return matches;
}

std::string Regex::replaced_in(std::string text, const std::string& rewrite) const {
  re2::RE2::GlobalReplace(&text, *compiled_, rewrite);
  return text;
}

struct RegexSet::Compiled : re2::RE2::Set {
  using Set::Set;
};

RegexSet::RegexSet(const std::vector<Regex>& patterns) {
  re2::RE2::Options options(re2::RE2::Quiet);
  options.set_max_mem(32 << 20);
  const auto set = std::make_shared<Compiled>(options, re2::RE2::UNANCHORED);
  for (const Regex& pattern : patterns) set->Add(pattern.text(), nullptr);
  if (!set->Compile())
    throw std::invalid_argument("the patterns of the diagnoses are too large, taken together");
  compiled_ = set;
}

void RegexSet::find_in(std::string_view text, std::vector<int>& found) const {
  compiled_->Match({text.data(), text.size()}, &found);
}

}  // namespace gamut
