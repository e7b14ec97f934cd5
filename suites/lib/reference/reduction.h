// Operands for reductions, and their results, worked out without MPI.
#pragma once

#include "suites/lib/reference/image.h"

namespace gamut {

enum class Operation {
  max,
  min,
  sum,
  prod,
  land,
  lor,
  lxor,
  band,
  bor,
  bxor,
  maxloc,
  minloc,
  overflowing_sum,  // This sum wraps round.
  user,             // This applies to Scalar::residue and Scalar::affine.
};

// The representation of one element.
enum class Scalar {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  real,
  double_real,
  long_real,
  complex,
  double_complex,
  long_complex,
  boolean,
  short_int,
  int_int,
  long_int,
  real_int,
  double_int,
  long_real_int,
  real_real,
  double_double,
  residue,  // Its user operation is commutative.
  affine,   // Its user operation is not commutative.
};

// A number modulo 2^32. The operation is a + b + ab, which no predefined one gives.
struct Residue {
  std::uint32_t value;
};
inline Residue user_operation(Residue a, Residue b) {
  return {a.value + b.value + a.value * b.value};
}

// The map x -> factor * x + term, between holes. The operation composes two.
struct Affine {
  std::uint32_t first_hole;
  std::uint32_t factor;
  std::uint32_t second_hole;
  std::uint32_t term;
};
// The result keeps the holes of `b`, which it replaces.
inline Affine user_operation(Affine a, Affine b) {
  return {b.first_hole, a.factor * b.factor, b.second_hole, a.factor * b.term + a.term};
}

// Both vectors are indexed by rank, and hold only the bytes of the fields.
struct Contributions {
  std::vector<Bytes> operands;
  std::vector<Bytes> prefixes;  // Each is the reduction over that rank and all ranks before it.
};

// The operands make the result independent of the order in which the MPI combines them. Floating-point
// results are exact, and nothing overflows unless it is meant to. Within those limits, the operands use every
// bit and both signs.
class Reduction {
 public:
  Reduction(Scalar scalar, Operation operation);

  std::size_t extent() const { return extent_; }
  Runs runs(std::size_t count, std::size_t start = 0) const {
    return repeated(fields_, count, extent_, start);
  }
  // The image has room for `count` elements. The MPI may copy the padding within a predefined type.
  Image image(std::size_t count, const Pattern& background) const;

  Contributions contributions(int ranks, std::size_t count, const Pattern& seed) const;
  // This is quicker, and fills in only the operand of one rank and the prefix of one rank.
  Contributions contributions(int ranks, std::size_t count, const Pattern& seed, int operand,
                              int prefix) const;
  Bytes slice(const Bytes& elements, std::size_t first, std::size_t count) const;

 private:
  void fill_in(Contributions& all, std::size_t count, const Pattern& seed) const;

  Scalar scalar_;
  Operation operation_;
  std::size_t extent_ = 0;
  Runs fields_;
};

}  // namespace gamut
