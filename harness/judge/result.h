#pragma once

#include <map>

#include "harness/judge/known_defect.h"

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

// Why a result other than `pass` does not fail the run.
enum class Excuse {
  none,
  unsupported,  // the stack does not claim the ability
  not_named,    // the user did not ask for the transport, placement or library, and it cannot be used
  left_out,     // ctest was told not to run the suite
  known_defect,
  advice,          // the standard does not promise what the case checks
  fault_reported,  // the stack answered an injected fault with an error
  baseline,        // the run of --baseline failed in the same way
};
inline constexpr std::array kExcuseNames{"none",         "unsupported", "not_named",      "left_out",
                                         "known_defect", "advice",      "fault_reported", "baseline"};

// The known defects that explain some or all of a result.
struct KnownDefectsSeen {
  Strings ids;
  std::string reason;         // the first one's
  bool intermittent = false;  // all of them are
  bool inherited = false;     // one of them was never recorded on this release

  void add(const KnownDefect& defect);
};

struct CaseResult {
  // What happened.
  std::string name;
  Verdict verdict = Verdict::blocked;
  Failures failures;
  std::string detail;  // the first failures of each kind, or why the case was not judged
  Strings output;      // the stack's, where it bears on the verdict
  Strings notes;       // softgpu's, which can stand in for a message that the stack garbles
  std::vector<TriedWay> ways_round;
  std::string reproduce;
  Strings nodes;  // of an allocation, that its job was dealt
  double seconds = 0;
  Traffic traffic;
  std::map<std::string, double> metrics;
  std::map<std::string, std::string> facts;
  Strings unmodelled;
  std::string sampled_out;  // it got no launch of its own, since its known defect's sample had this verdict

  // What `identify` recognizes in it.
  Strings diagnoses;
  Strings assumed_rules;  // of softgpu, on which the verdict rests
  KnownDefectsSeen known;
  std::string stale_known_issue;  // where an entry stands that predicted a failure, though the case passed

  // What the plan says of the case.
  std::string section;
  Strings calls;
  bool advice = false;
  bool uses_device = false;  // it hands device memory to the MPI

  // What `excuse` makes of it.
  bool required = false;
  Excuse excuse = Excuse::none;

  // It comes from a file that lists neither failures nor excuses, so both were worked out from its text.
  bool is_reconstructed = false;

  bool expected() const { return verdict == Verdict::pass || excuse != Excuse::none; }
  bool has(FailureKind kind) const { return std::ranges::count(failures, kind, &Failure::kind) != 0; }

  // Whether known defects explain all that went wrong, and something did.
  bool is_all_known() const {
    return !known.ids.empty() && std::ranges::count(failures, "", &Failure::known_defect) == 0;
  }

  // The verdict becomes the worst that its failures call for, unless the case is `blocked`.
  void add(Failure failure);
  // The case cannot be judged, whatever else happened in it.
  void block(const std::string& reason);
};

// A result with no failure yet.
CaseResult passed_case(const std::string& name = "");
CaseResult blocked_case(const std::string& reason);

// Adds what went wrong in another launch of the same case.
void add_failures_of(const CaseResult& other, CaseResult& result);

// For a reader: "known defect", "required to pass" and the like. It is "" for a pass.
std::string standing(const CaseResult& result);

}  // namespace gamut
