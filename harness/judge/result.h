#pragma once

#include <map>

#include "harness/judge/verdict.h"
#include "harness/support/text.h"

namespace gamut {

// Bytes that softgpu saw all ranks copy.
struct Traffic {
  std::uint64_t ipc_bytes = 0;
  std::uint64_t staged_bytes = 0;
  std::string stated_path{};  // in stored results

  // "ipc", "staged", "mixed", or "" where no device memory was copied. Even an MPI that uses IPC stages its
  // smallest messages, so nine tenths of the bytes are enough.
  std::string path() const {
    if (!stated_path.empty()) return stated_path;
    if (ipc_bytes == 0) return staged_bytes == 0 ? "" : "staged";
    return ipc_bytes / 9 >= staged_bytes ? "ipc" : "mixed";
  }
};

struct CaseResult {
  // What happened.
  std::string name;
  Verdict verdict = Verdict::blocked;
  std::string detail;
  Strings output;  // the stack's, where it bears on the verdict
  Strings notes;   // softgpu's, which can stand in for a message that the stack garbles
  Strings diagnoses;
  std::vector<TriedWay> ways_round;
  std::string reproduce;
  Strings nodes;  // of an allocation, that its job was dealt
  double seconds = 0;
  Traffic traffic;
  std::map<std::string, double> metrics;
  std::map<std::string, std::string> facts;
  Strings unmodelled;
  bool did_harm = false;    // wrong data or misuse, which no fault on demand excuses
  std::string sampled_out;  // it was not run, since its known issue's sample had this verdict

  // What the plan says of the case.
  std::string section;
  Strings calls;
  bool advice = false;

  // What the user makes of it.
  bool expected = false;
  bool required = false;
  bool reported_fault = false;  // the stack answered a fault on demand with an error
  std::string known_issue;      // the reason that an entry gives for this outcome
  bool intermittent = false;    // by that entry
  bool as_in_baseline = false;
  std::string stale_known_issue;  // where an entry stands that predicted another outcome
};

}  // namespace gamut
