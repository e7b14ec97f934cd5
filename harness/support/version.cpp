#include "harness/support/version.h"

#include <algorithm>
#include <cstdlib>

#include "harness/support/regex.h"
#include "harness/support/text.h"

namespace gamut {
namespace {

std::vector<unsigned long> numbers(std::string_view version) {
  std::vector<unsigned long> parts;
  for (const std::string& part : split(version, '.'))
    parts.push_back(std::strtoul(part.c_str(), nullptr, 10));
  while (!parts.empty() && parts.back() == 0) parts.pop_back();
  return parts;
}

bool satisfies(std::string_view version, std::string_view bound) {
  const std::string_view relation = bound.substr(0, bound.find_first_not_of("<>="));
  if (relation.empty()) return glob_matches(bound, version);
  const auto ours = numbers(version);
  const auto theirs = numbers(bound.substr(relation.size()));
  if (ours == theirs) return relation.ends_with('=');
  return relation.starts_with(ours < theirs ? '<' : '>');
}

}  // namespace

bool version_in_range(std::string_view version, std::string_view range) {
  return !version.empty() && std::ranges::all_of(split(range, ','), [&](const std::string& bound) {
    return satisfies(version, trimmed(bound));
  });
}

bool is_older(std::string_view version, std::string_view other) {
  return numbers(version) < numbers(other);
}

bool is_version_range(std::string_view range) {
  const Regex bound(R"(^ *([<>]=? *\d+(\.\d+)*|\d[\w.*]*) *$)");
  const Strings bounds = split(range, ',');
  return !bounds.empty() &&
         std::ranges::all_of(bounds, [&](const std::string& text) { return bound.found_in(text); });
}

}  // namespace gamut
