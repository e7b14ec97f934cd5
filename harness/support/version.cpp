#include "harness/support/version.h"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "harness/support/regex.h"

namespace gamut {
namespace {

std::vector<unsigned long> numbers(std::string_view version) {
  std::vector<unsigned long> parts;
  for (const std::string& part : split(version, '.'))
    parts.push_back(std::strtoul(part.c_str(), nullptr, 10));
  while (!parts.empty() && parts.back() == 0) parts.pop_back();
  return parts;
}

// A release candidate, such as 5.0.0rc1, comes before its release. A suffix as in 4.1.5-2 is ignored.
std::pair<std::vector<unsigned long>, unsigned long> place_of(std::string_view version) {
  static const Regex candidate(R"(^[\d.]*\d-?((?:a|alpha|b|beta|rc)\d{0,3})(?:$|[^a-z]))");
  const std::optional<std::string> suffix = candidate.capture(version);
  const std::string_view release = version.substr(0, version.find_first_not_of("0123456789."));
  if (!suffix) return {numbers(release), ULONG_MAX};
  const unsigned long stage = static_cast<unsigned char>(suffix->front());
  const std::size_t digits = std::min(suffix->find_first_of("0123456789"), suffix->size());
  return {numbers(release), stage * 1000 + std::strtoul(suffix->c_str() + digits, nullptr, 10)};
}

bool satisfies(std::string_view version, std::string_view bound) {
  const std::string_view relation = bound.substr(0, bound.find_first_not_of("<>="));
  if (relation.empty()) return glob_matches(bound, version);
  const auto ours = place_of(version);
  const auto theirs = place_of(trimmed(bound.substr(relation.size())));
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
  return place_of(version) < place_of(other);
}

bool is_version_range(std::string_view range) {
  const Regex bound(R"(^ *([<>]=? *\d+(\.\d+)*|\d[\w.*]*) *$)");
  const Strings bounds = split(range, ',');
  return !bounds.empty() &&
         std::ranges::all_of(bounds, [&](const std::string& text) { return bound.found_in(text); });
}

}  // namespace gamut
