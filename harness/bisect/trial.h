// One run of the test at one point of the search, and what it shows.
#pragma once

#include <optional>

#include "harness/judge/verdict.h"
#include "harness/support/process.h"

namespace gamut {

// A release, a commit, or a set of settings.
using Point = std::string;

struct Outcome {
  Verdict verdict = Verdict::blocked;
  std::string sign;  // the same for failures that are alike; "" for no failure
  std::string detail;
  Strings output;
  std::string diagnosis;
  std::string known_issue;
  std::string reproduce;
};

// The case that stands for all that goes wrong outside a case.
constexpr const char* kLaunch = "launch";

struct Trial {
  std::string problem;  // why nothing was tested, or ""
  std::string device;
  std::string build;  // the files that the ranks loaded, as a digest
  Environment versions;
  Strings hosts;  // which the report must not name
  std::map<std::string, Outcome> cases;
};

struct Sight {
  enum Kind { shown, absent, unknown } kind = unknown;
  std::string why{};  // if unknown
};

struct Symptom {
  std::string sign;
  // Those that had it at the bad end, each with its sign at the good end.
  std::map<std::string, std::string> cases;
  Strings shared;  // those that have it at the good end too, and so say nothing

  Sight in(const Trial& trial) const;
  // The first case that shows it, or none.
  const std::pair<const std::string, Outcome>* example(const Trial& trial) const;
};

// The failure that most cases have in `bad` and not in `good`, or the one with the sign `wanted`.
std::optional<Symptom> symptom_between(const Trial& good, const Trial& bad, const std::string& wanted,
                                       bool with_known_issues);

}  // namespace gamut
