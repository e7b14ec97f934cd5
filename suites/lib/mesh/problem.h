// What is simulated: bumps that a steady flow carries across the periodic seam of the first axis.
#pragma once

#include "suites/lib/mesh/mesh.h"

namespace gamut::amr {

struct Problem {
  Domain domain;
  int tile;                      // roots from one bump to the next along the first axis
  std::array<double, 3> centre;  // of the first bump, and its radius, in roots
  double radius;
  std::array<double, 3> speed;  // in finest cells a step
  int steps_per_cycle;          // each of which ends with a regrid
  int cycles;

  // With `tiles` times the blocks.
  static Problem in(int dimensions, int tiles = 1);

  double initial_value(const Block& block, Triple cell, int variable) const;
  // From the largest value of a block's first variable.
  static Wish wish(double peak);
};

}  // namespace gamut::amr
