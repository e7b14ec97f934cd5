#pragma once

#include <map>

#include "harness/model/known_defect.h"

namespace gamut {

struct Traffic {
  std::uint64_t ipc_bytes = 0;
  std::uint64_t staged_bytes = 0;
  std::string stated_path{};

  // Returns "ipc", "staged", "mixed", or "" if no device memory was copied. Even an MPI that uses IPC stages
  // its smallest messages, so nine tenths of the bytes count as "ipc".
  std::string path() const {
    if (!stated_path.empty()) return stated_path;
    if (ipc_bytes == 0) return staged_bytes == 0 ? "" : "staged";
    return ipc_bytes / 9 >= staged_bytes ? "ipc" : "mixed";
  }
};

// An excuse says why a result other than `pass` does not fail the run.
enum class Excuse {
  none,
  unsupported,    // The stack does not claim the ability.
  not_named,      // The user did not ask for the transport, placement or library, and it cannot be used.
  left_out,       // CTest was told not to run the suite.
  softgpu_limit,  // The stack needs a kernel that nvcc has compiled.
  known_defect,
  advice,          // The standard does not promise what the case checks.
  fault_reported,  // The stack answered an injected fault with an error.
  baseline,        // The run of --baseline failed in the same way.
};
constexpr auto enum_names(Excuse /*unused*/) {
  return std::array{"none",         "unsupported", "not_named",      "left_out", "softgpu_limit",
                    "known_defect", "advice",      "fault_reported", "baseline"};
}

struct KnownDefectsSeen {
  Strings ids;
  std::string reason;
  bool intermittent = false;
  bool inherited = false;  // One of the defects was never recorded on this release.

  void add(const KnownDefect& defect);
};

struct CaseResult {
  // These members say what happened.
  std::string name;
  Verdict verdict = Verdict::blocked;
  Failures failures;
  std::string detail;  // This has the first failures of each kind, or why the case was not judged.
  Strings output;
  Strings notes;  // softgpu's notes can take the place of a message that the stack garbles.
  std::vector<TriedWorkaround> workarounds;
  std::string reproduce;
  Strings nodes;  // CTest assigned these nodes to the job.
  double seconds = 0;
  Traffic traffic;
  std::map<std::string, double> metrics;
  std::map<std::string, std::string> facts;
  Strings unmodelled;
  std::string sampled_out;  // The case got no launch of its own, since its sample had this verdict.
  unsigned runs = 0;        // A soak counts these two. Otherwise the case ran once.
  unsigned failed_runs = 0;

  // `identify` sets these members.
  Strings diagnoses;
  Strings assumed_rules;           // The verdict rests on these assumed rules of softgpu.
  bool is_beyond_softgpu = false;  // A kernel of the stack, which nvcc has compiled, blocked the case.
  KnownDefectsSeen known;
  std::string stale_known_issue;  // The entry at this place predicted a failure, but the case passed.

  // These members come from the suite's listing.
  std::string section;
  Strings calls;
  Strings memory;  // The case moves data from the first kind of memory to the second.
  bool advice = false;
  bool uses_device = false;  // The case hands device memory to the MPI.

  // `excuse` sets these members.
  bool required = false;
  Excuse excuse = Excuse::none;

  // The result's file lists neither failures nor excuses, so both were worked out from its text.
  bool is_reconstructed = false;

  bool expected() const { return verdict == Verdict::pass || excuse != Excuse::none; }
  bool has(FailureKind kind) const { return std::ranges::count(failures, kind, &Failure::kind) != 0; }

  std::string fact(const std::string& key) const { return facts.contains(key) ? facts.at(key) : ""; }
  // Returns the digest of a generated case's program. A written case has none.
  std::string program() const { return fact(protocol::kProgramDigest); }
  bool was_steered() const { return facts.contains(protocol::kSteeredAround); }

  bool is_all_known() const {
    return !known.ids.empty() && std::ranges::count(failures, "", &Failure::known_defect) == 0;
  }

  // The verdict becomes the worst that its failures call for, unless the case is `blocked`.
  void add(Failure failure);
  // A blocked case cannot be judged, whatever else happened in it.
  void block(const std::string& reason);
};

// A generated case has another program under another seed, and where other defects are known.
inline bool ran_other_programs(const CaseResult& one, const CaseResult& other) {
  return !one.program().empty() && !other.program().empty() && one.program() != other.program();
}

CaseResult passed_case(const std::string& name = "");
CaseResult blocked_case(const std::string& reason);

CaseResult unsupported_case(const std::string& reason);

void add_failures_of(const CaseResult& other, CaseResult& result);
// The reproducer is that of the result which decides the verdict.
CaseResult with_later_failures(const CaseResult& earlier, const CaseResult& later);

// Returns a phrase for the reader, such as "known defect". A pass has none.
std::string standing(const CaseResult& result);

}  // namespace gamut
