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
  overflowing_sum,  // which wraps round
  user,             // on the two scalars below that are for it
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
  residue,  // with a commutative operation
  affine,   // with one that is not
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
// It keeps the holes of `b`, which the result replaces.
inline Affine user_operation(Affine a, Affine b) {
  return {b.first_hole, a.factor * b.factor, b.second_hole, a.factor * b.term + a.term};
}

// Both are by rank, and hold only the bytes of the fields.
struct Contributions {
  std::vector<Bytes> operands;
  std::vector<Bytes> prefixes;  // the reduction over that rank and all before it
};

// No operand makes the result depend on how the MPI brackets: floating-point results are exact, and nothing
// overflows unless it is meant to. Within that, they use every bit and both signs.
class Reduction {
 public:
  Reduction(Scalar scalar, Operation operation);

  std::size_t extent() const { return extent_; }
  Runs runs(std::size_t count, std::size_t start = 0) const {
    return repeated(fields_, count, extent_, start);
  }
  // Room for `count` elements. The padding within a predefined type may be copied along with it.
  Image image(std::size_t count, const Pattern& background) const;

  Contributions contributions(int ranks, std::size_t count, const Pattern& seed) const;
  Bytes slice(const Bytes& elements, std::size_t first, std::size_t count) const;

 private:
  Scalar scalar_;
  Operation operation_;
  std::size_t extent_ = 0;
  Runs fields_;
};

}  // namespace gamut
