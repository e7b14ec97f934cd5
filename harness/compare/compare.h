// What changed between two runs. docs/compare.md has the rules.
#pragma once

#include "harness/record/results.h"

namespace gamut {

// The first four are regressions.
enum class ChangeKind { newly_fails, no_longer_tested, lost_ipc, slower, fixed, faster, newly_tested, other };

inline bool is_regression(ChangeKind kind) {
  return kind <= ChangeKind::slower;
}

struct Difference {
  std::string name;
  std::string before;  // "" where there was nothing
  std::string after;
};

struct Change {
  ChangeKind kind;
  Difference difference;
  std::string note{};
};

struct ComparedPair {
  std::string old_id;  // one of these is "" for a configuration that only the other run has
  std::string new_id;
  std::string device;
  std::vector<Difference> versions{};
  std::vector<Difference> environment{};
  std::vector<Change> changes{};
  std::size_t common_cases = 0;
};

struct Comparison {
  std::vector<ComparedPair> pairs;

  std::size_t count(ChangeKind kind) const;
  bool has_anything_in_common() const;
  ExitStatus exit_status() const;
};

struct CompareOptions {
  Strings pairs;                   // OLD=NEW, of stacks or of configurations
  double least_speed_change = 50;  // in percent
};

// Throws InputError for a pair that names nothing.
Comparison compare(const Results& before, const Results& after, const CompareOptions& options);

// Compares them, and sets the results' judgement by the baseline. A failure that the baseline had too becomes
// expected, unless the case is required.
Comparison hold_to_baseline(const Results& baseline, Results& results, const CompareOptions& options,
                            bool strict);

}  // namespace gamut
