// What the answer needs to know of a configuration's cases. It is gathered a case at a time, since a stored
// run may be too large to hold.
#pragma once

#include <set>

#include "harness/judge/status.h"

namespace gamut {

// Unexpected results that read alike.
struct Breakage {
  std::string effect;              // as in "delivers wrong data"
  std::string memory;              // "device memory", "host memory" or ""
  std::set<std::string> subjects;  // MPI calls, or else the names of cases
  std::size_t cases = 0;
  int urgency = 0;  // the lowest comes first
};

struct DefectSighting {
  std::string reason;
  bool gave_wrong_data = false;
};

struct Tally {
  Conclusion conclusion;
  std::size_t passed = 0;
  std::size_t unexpected = 0;
  std::map<Excuse, std::size_t> excused_failures;
  std::size_t not_run = 0;       // and excused for it, but not `unsupported`
  std::size_t device_cases = 0;  // that came to a verdict
  std::string why_no_device_case;
  std::string why_unsupported;  // the first such case
  bool has_fault_struck = false;
  std::map<std::string, Breakage> breakages;
  std::map<std::string, DefectSighting> defects;  // by id
  std::map<std::string, std::string> stale;       // by an entry's place, a case that passed despite it

  void add(const CaseResult& result);
};

}  // namespace gamut
