// A known defect, as it holds on one configuration. docs/verdicts.md describes the file that it comes from.
#pragma once

#include "harness/judge/failure.h"

namespace gamut {

struct KnownDefect {
  std::string id;  // entries that share one are the same defect, seen in different cases
  std::string title;
  std::string reason;  // with the evidence
  std::string where;   // the file and line of its entry

  Strings cases;
  Strings except;  // among `cases`
  Strings memory;  // if any, a case must have one of these kinds on either side
  Strings sample;  // the cases that stand for the rest, below the level `full`

  std::vector<FailureKind> kinds;
  bool blocks = false;  // it leaves its cases `blocked`
  std::string diagnosis;
  std::string symptom;
  bool always_searches_output = false;  // for the symptom of any failure, and not only of a crash or a hang
  bool intermittent = false;            // it strikes only some of its cases, depending on what ran before

  bool is_inherited = false;  // from an earlier release: it was never recorded on this one

  bool covers(const std::string& case_name) const;
  bool has(FailureKind kind) const { return std::ranges::count(kinds, kind) != 0; }
};

}  // namespace gamut
