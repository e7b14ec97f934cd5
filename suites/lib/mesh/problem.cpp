#include "suites/lib/mesh/problem.h"

#include <algorithm>
#include <cmath>

namespace gamut::amr {

// A unit test checks that with these numbers every level occurs, and blocks are split, merged and moved.
Problem Problem::in(int dimensions, int tiles) {
  if (dimensions == 2)
    return {{2, {5 * tiles, 3, 1}, {true, false, false}, 3}, 5, {4.8, 0.45, 0}, 0.3, {0.5, 0.25, 0}, 6, 4};
  return {
      {3, {3 * tiles, 2, 2}, {true, false, true}, 2}, 3, {2.7, 0.1, 0.95}, 0.3, {0.625, 0.125, 0.125}, 2, 4};
}

double Problem::initial_value(const Block& block, Triple cell, int variable) const {
  double squared = 0;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double place =
        std::ldexp((block.at[axis] * kBlockCells + cell[axis] + 0.5) / kBlockCells, -block.level);
    const double distance = axis == 0 ? std::remainder(place - centre[0], tile) : place - centre[axis];
    squared += distance * distance;
  }
  const double bump = std::max(0.0, 1 - squared / (radius * radius));
  // The noise makes cells differ, so that one cannot pass for another.
  const Pattern noise(block.level, variable, block.key() % 65521);
  const std::uint64_t word = noise.word(Patch::packed(0, domain.cells()).at(cell));
  return (1 + variable) * bump + std::ldexp(static_cast<double>(word), -74);
}

Wish Problem::wish(double peak) {
  if (peak > 0.4) return Wish::refine;
  return peak < 0.3 ? Wish::coarsen : Wish::stay;
}

}  // namespace gamut::amr
