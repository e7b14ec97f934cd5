#include "harness/report/exclusions.h"

#include <fmt/format.h>

#include "harness/report/columns.h"

namespace gamut {

std::optional<std::string> exclusion_notice(const Results& results) {
  std::set<std::string> patterns;
  std::set<std::string> cases;
  for (const auto& [id, left_out] : results.left_out) {
    for (const std::string& pattern : left_out.excludes) {
      for (const std::string& name : left_out.cases) {
        if (!glob_matches(pattern, name)) continue;
        patterns.insert(pattern);
        cases.insert(name);
      }
    }
  }
  if (cases.empty()) return std::nullopt;
  return fmt::format("Excluded: {}, by {}.", counted(cases.size(), "case"),
                     some_of({patterns.begin(), patterns.end()}, 3));
}

}  // namespace gamut
