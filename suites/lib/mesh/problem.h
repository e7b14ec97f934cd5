// What is simulated: bumps that a steady flow carries across the periodic seam of the first axis.
#pragma once

#include "suites/lib/mesh/mesh.h"

namespace gamut::amr {

struct Problem {
  Domain domain;
  int tile;                      // The bumps are this many roots apart along the first axis.
  std::array<double, 3> centre;  // The first bump's centre and its radius are measured in roots.
  double radius;
  std::array<double, 3> speed;  // The unit is finest cells per step.
  int steps_per_cycle;          // Each cycle ends with a regrid.
  int cycles;

  // `tiles` multiplies the number of blocks.
  static Problem in(int dimensions, int tiles = 1);

  double initial_value(const Block& block, Triple cell, int variable) const;
  // `peak` is the largest value of a block's first variable.
  static Wish wish(double peak);
};

}  // namespace gamut::amr
