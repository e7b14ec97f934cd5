// A tally is what the answer needs of a configuration's cases. It takes a case at a time, since a stored run
// may be too large to hold.
#pragma once

#include <set>

#include "harness/judge/status.h"
#include "harness/report/soak_tally.h"

namespace gamut {

struct Breakage {
  std::string effect;  // An example is "delivers wrong data".
  std::string memory;
  std::set<std::string> subjects;  // These are MPI calls, or else the names of cases.
  std::size_t cases = 0;
  int urgency = 0;  // The lowest comes first.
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
  std::size_t not_run = 0;  // These cases were excused for not running, and are not `unsupported`.
  std::size_t beyond_softgpu = 0;
  // These count the operations of generated programs: those that ran, and those that steering took out.
  std::size_t operations = 0;
  std::size_t steered_operations = 0;
  std::size_t device_cases = 0;  // These cases came to a verdict.
  std::string why_no_device_case;
  std::string why_unsupported;
  bool has_fault_fired = false;
  std::map<std::string, Breakage> breakages;
  std::map<std::string, DefectSighting> defects;
  // The key is an entry's place, and the value a case that passed despite it.
  std::map<std::string, std::string> stale;
  SoakTally soak;

  void add(const CaseResult& result);
};

}  // namespace gamut
