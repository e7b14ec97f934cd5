// One thing that went wrong in a case. A case can have many, and each has to be explained by itself.
#pragma once

#include "harness/judge/verdict.h"
#include "harness/support/text.h"
#include "suites/support/protocol.h"

namespace gamut {

using protocol::FailureKind;
using protocol::MpiCall;

struct Failure {
  FailureKind kind = FailureKind::check;
  std::optional<int> rank{};
  std::string text{};
  MpiCall call{};
  std::string function{};      // in which a crash struck, where that is known
  bool is_fatal = false;       // the rank left the case because of it
  std::string known_defect{};  // the id of the one that explains it, or ""
  bool reports_fault = false;  // it is a proper answer to a fault that softgpu was asked to inject
};
using Failures = std::vector<Failure>;

Verdict verdict_of(FailureKind kind);

// "MPI_Allreduce of 300 MPI_INT with MPI_SUM", or "" if nothing is known of the call.
std::string describe(const MpiCall& call);
// With its rank and its call. A known defect's symptom is looked for in this text.
std::string describe(const Failure& failure);

// What is left of its first line without all that varies from run to run: hosts, numbers and samples of
// bytes.
std::string essence(const Failure& failure);

// Whether two failures of one case, perhaps in different runs, are the same thing gone wrong.
bool are_alike(const Failure& one, const Failure& other);

// The line without its numbers, which differ between ranks and launches.
std::string line_shape(std::string_view line);

}  // namespace gamut
