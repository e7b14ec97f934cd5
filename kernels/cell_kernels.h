// The kernels of the adaptive mesh: functors over one cell of a box, which read one array and write another.
// They must be compiled without fused multiply-add, so that a GPU and a CPU give the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/pattern.h"

namespace gamut {

// Each cell holds this many variables side by side. With five, a face of a 3-D block outgrows the usual eager
// limits.
constexpr int kVariables = 5;

// One number for each axis.
struct Triple {
  int along[3];

  GAMUT_ANYWHERE int operator[](int axis) const { return along[axis]; }
  GAMUT_ANYWHERE int& operator[](int axis) { return along[axis]; }
  GAMUT_ANYWHERE int product() const { return along[0] * along[1] * along[2]; }
  // Returns the position of cell `index` in a box of this size, in which the first axis runs fastest.
  GAMUT_ANYWHERE Triple position(int index) const {
    return {index % along[0], index / along[0] % along[1], index / (along[0] * along[1])};
  }
  bool operator==(const Triple& other) const {
    return along[0] == other[0] && along[1] == other[1] && along[2] == other[2];
  }
};

// Where a box lies in an array, counted in doubles.
struct Patch {
  std::int64_t first;
  Triple step;

  GAMUT_ANYWHERE std::int64_t at(Triple cell) const {
    return first + (cell[0] * step[0] + cell[1] * step[1] + cell[2] * step[2]);
  }
  static Patch packed(std::int64_t first, Triple size) {
    return {first, {kVariables, kVariables * size[0], kVariables * size[0] * size[1]}};
  }
};

// Which cells of a block make up a box, whose resolution may differ from the block's.
struct Sampling {
  Triple start{0, 0, 0};    // The box starts here in the block, at the box's resolution.
  Triple heading{1, 1, 1};  // It is -1 on an axis where a wall mirrors the box.
  Triple merged{1, 1, 1};   // It is 2 on an axis where the block is finer.
  Triple split{1, 1, 1};    // It is 2 on an axis where the block is coarser.

  bool is_copy() const { return merged.product() == 1 && split.product() == 1; }
};

// Copies, restricts or prolongs. All three conserve, read no ghost cell, and reproduce a linear field.
struct Resample {
  Triple size;
  Patch source;
  Patch target;
  Sampling sampling{};
  Triple source_size{};  // Slopes are one-sided at the source's edges.

  GAMUT_ANYWHERE void operator()(const double* from, double* to, int index) const {
    const Triple cell = size.position(index);
    Triple fine{};
    Triple there{};
    for (int axis = 0; axis < 3; ++axis) {
      fine[axis] = sampling.start[axis] + sampling.heading[axis] * cell[axis];
      there[axis] = fine[axis] * sampling.merged[axis] >> (sampling.split[axis] - 1);
    }
    const double* in = from + source.at(there);
    double* out = to + target.at(cell);
    for (int v = 0; v < kVariables; ++v) out[v] = in[v];
    if (sampling.merged.product() > 1) average(in, out);
    for (int axis = 0; axis < 3; ++axis) {
      if (sampling.split[axis] == 2)
        add_slope(axis, there[axis], fine[axis] % 2 == 0 ? -0.25 : 0.25, in, out);
    }
  }

  GAMUT_ANYWHERE void average(const double* in, double* out) const {
    const int parts = sampling.merged.product();
    for (int part = 1; part < parts; ++part) {
      const double* other = in + Patch{0, source.step}.at(sampling.merged.position(part));
      for (int v = 0; v < kVariables; ++v) out[v] += other[v];
    }
    for (int v = 0; v < kVariables; ++v) out[v] /= parts;
  }

  GAMUT_ANYWHERE void add_slope(int axis, int place, double distance, const double* in, double* out) const {
    const int below = place > 0 ? source.step[axis] : 0;
    const int above = place + 1 < source_size[axis] ? source.step[axis] : 0;
    const double weight = below != 0 && above != 0 ? distance / 2 : distance;
    for (int v = 0; v < kVariables; ++v) out[v] += weight * (in[v + above] - in[v - below]);
  }
};

// Computes what crosses each cell's lower face along one axis in a step, by Fromm's scheme with transverse
// terms. The flow is upwards on every axis, so it reads two layers of ghost cells, and those at edges.
struct FaceFlux {
  Triple size;  // It is one more than the block's size along `axis`.
  Patch state;
  Patch flux;
  int axis;
  double speed[3];  // The unit is finest cells per step.
  double scale;     // It is the finest cell's width divided by this block's cell width.
  bool wall_below;
  bool wall_above;

  GAMUT_ANYWHERE void operator()(const double* from, double* to, int index) const {
    const Triple cell = size.position(index);
    const bool is_wall = (wall_below && cell[axis] == 0) || (wall_above && cell[axis] == size[axis] - 1);
    const int step = state.step[axis];
    const double* upwind = from + state.at(cell) - step;
    for (int v = 0; v < kVariables; ++v) {
      double value = upwind[v] + (1 - speed[axis] * scale) / 4 * (upwind[v + step] - upwind[v - step]);
      for (int other = 0; other < 3; ++other) {
        if (other != axis && speed[other] != 0)
          value -= speed[other] * scale / 2 * (upwind[v] - upwind[v - state.step[other]]);
      }
      to[flux.at(cell) + v] = is_wall ? 0 : speed[axis] * value;
    }
  }
};

struct ApplyFlux {
  Triple size;
  Patch flux;
  Patch state;
  int axis;
  double scale;

  GAMUT_ANYWHERE void operator()(const double* from, double* to, int index) const {
    const Triple cell = size.position(index);
    const double* below = from + flux.at(cell);
    for (int v = 0; v < kVariables; ++v)
      to[state.at(cell) + v] += scale * (below[v] - below[v + flux.step[axis]]);
  }
};

}  // namespace gamut
