// A failure is one thing that went wrong in a case. A case can have many, and each needs its own excuse.
#pragma once

#include "suites/support/protocol.h"

#include "harness/model/verdict.h"

namespace gamut {

using protocol::FailureKind;
using protocol::MpiCall;

struct Failure {
  FailureKind kind = FailureKind::check;
  std::optional<int> rank{};
  std::string text{};
  MpiCall call{};
  std::string function{};      // A crash happened in this function, if that is known.
  bool is_fatal = false;       // The rank left the case because of the failure.
  std::string known_defect{};  // The known defect of this id explains the failure.
  bool reports_fault = false;  // The failure is a proper answer to an injected fault.
};
using Failures = std::vector<Failure>;

Verdict verdict_of(FailureKind kind);
// Returns what a call with such a failure does, as in "delivers wrong data".
std::string effect_of(FailureKind kind);

// Returns a text such as "MPI_Allreduce of 300 MPI_INT with MPI_SUM".
std::string describe(const MpiCall& call);
// A known defect's symptom is looked for in this text, which has the failure's rank and call.
std::string describe(const Failure& failure);

// Returns the failure's first line without the hosts, numbers and bytes that vary from run to run.
std::string essence(const Failure& failure);

bool are_alike(const Failure& one, const Failure& other);

std::string line_shape(std::string_view line);

}  // namespace gamut
