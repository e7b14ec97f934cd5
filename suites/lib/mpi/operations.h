// Every predefined reduction, on every type that the standard allows it (MPI 4.1, 6.9.2 and 6.9.4).
#pragma once

#include "suites/lib/reference/reduction.h"
#include "suites/support/case.h"

namespace gamut {

struct PredefinedReduction {
  std::string name;  // An example is "sum_uint8".
  MPI_Op op;
  MPI_Datatype type;
  Operation operation;
  Scalar scalar;

  Reduction model() const { return {scalar, operation}; }
  Subject subject(const std::string& call) const;
  // An MPI may be built without Fortran or C++. If it lacks the type, this makes the case `unsupported`.
  bool is_missing(Case& c) const;
};

// Spells the operation as mpi.h does.
std::string operation_name(MPI_Op op);

// The list includes sums that overflow, which are only advice.
std::vector<PredefinedReduction> predefined_reductions();

// The lengths give one element, a tail alone, whole SIMD vectors, vectors with every size of tail, and enough
// elements to be split among ranks.
inline constexpr std::array<std::size_t, 5> kVectorLengths{1, 7, 64, 255, 4099};

}  // namespace gamut
