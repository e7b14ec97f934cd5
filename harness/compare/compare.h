#pragma once

#include "harness/judge/status.h"
#include "harness/model/run_view.h"

namespace gamut {

// The first four kinds are regressions.
enum class ChangeKind { newly_fails, no_longer_tested, lost_ipc, slower, fixed, faster, newly_tested, other };

inline bool is_regression(ChangeKind kind) {
  return kind <= ChangeKind::slower;
}

struct Difference {
  std::string name;
  std::string before;
  std::string after;
};

struct Change {
  ChangeKind kind;
  Difference difference;
  std::string note{};
};

struct ComparedPair {
  std::string old_id;
  std::string new_id;
  Device device;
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
  Strings pairs;  // Each is OLD=NEW, with two stacks or two configurations.
  double least_speed_change = 50;
};

// Drops the long texts that no comparison reads.
void trim_for_comparing(CaseResult& result);

Comparison compare(const RunView& before, const RunView& after, const CompareOptions& options);

// Compares the runs, and stores the judgement in `results`. A failure that the baseline had too is excused,
// unless its case is required.
Comparison hold_to_baseline(const Results& baseline, Results& results, const CompareOptions& options,
                            bool strict);

std::string comparison_summary(const Comparison& comparison);

std::string comparison_text(const Comparison& comparison);
std::string comparison_markdown(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace gamut
