#include "harness/support/regex.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <stdexcept>

namespace gamut {

Regex::Regex(const std::string& pattern) : compiled_(std::make_shared<re2::RE2>(pattern, re2::RE2::Quiet)) {
  if (!compiled_->ok()) throw std::invalid_argument(compiled_->error());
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
