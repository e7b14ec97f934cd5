#include "harness/support/regex.h"

#include <re2/re2.h>

#include <stdexcept>

namespace gamut {

Regex::Regex(const std::string& pattern) : compiled_(std::make_shared<re2::RE2>(pattern, re2::RE2::Quiet)) {
  if (!compiled_->ok()) throw std::invalid_argument(compiled_->error());
}

bool Regex::found_in(std::string_view text) const {
  return re2::RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<std::string> Regex::capture(std::string_view text) const {
  std::string group;
  if (!re2::RE2::PartialMatch({text.data(), text.size()}, *compiled_, &group)) return std::nullopt;
  return group;
}

}  // namespace gamut
