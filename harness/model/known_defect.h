// This is a known defect as it holds on one configuration. docs/verdicts.md describes the members.
#pragma once

#include "harness/model/failure.h"

namespace gamut {

struct KnownDefect {
  std::string id;
  std::string title;
  std::string reason;
  std::string where;  // This is the file and line of the entry.

  Strings cases;
  Strings except;
  Strings memory;      // A case must have one of these kinds on either side, if any are listed.
  Strings sample;      // These cases stand for the rest, below the level `full`.
  Strings triggers{};  // Each describes operations of a generated program that set off the defect.

  std::vector<FailureKind> kinds;
  bool blocks = false;  // The defect leaves its cases `blocked`.
  std::string diagnosis;
  std::string symptom;
  std::string only_with;                // Some failure of the case must match this pattern, if it is set.
  bool always_searches_output = false;  // Otherwise only a crash or a hang has its output searched.
  bool intermittent = false;            // The defect shows in only some of its cases or runs.

  bool is_inherited = false;  // The defect was recorded only on an earlier release.
  bool is_shipped = false;    // The entry is Gamut's own, and not a user's.

  bool covers(const std::string& case_name, const Strings& memory_of_case) const {
    const bool has_memory =
        memory.empty() || std::ranges::find_first_of(memory_of_case, memory) != memory_of_case.end();
    return has_memory && any_glob_matches(cases, case_name) && !any_glob_matches(except, case_name);
  }
  bool has(FailureKind kind) const { return contains(kinds, kind); }

  // A generated program can then run its triggers, and still get to all its other operations.
  bool only_fails_checks() const {
    const auto is_check = [](FailureKind kind) {
      return kind == FailureKind::wrong_data || kind == FailureKind::wrong_status;
    };
    return !intermittent && std::ranges::all_of(kinds, is_check);
  }
};

}  // namespace gamut
