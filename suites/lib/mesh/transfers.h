// Which cells go from which block to which.
#pragma once

#include "suites/lib/mesh/mesh.h"

namespace gamut::amr {

// A field has a plane for its state, and then one for the fluxes along each axis.
constexpr int kStatePlane = 0;

// One box of a block's cells, all of which come from one other block.
struct Transfer {
  int source;  // Blocks are given by number.
  int target;
  int plane;
  Triple direction;  // It points from the target towards the source, and is zero in a regrid.
  Triple first;  // The box starts here in the target, whose ghost cells lie below 0 and from kBlockCells on.
  Triple size;
  Sampling sampling;

  std::int64_t doubles() const { return std::int64_t{size.product()} * kVariables; }
};
using Transfers = std::vector<Transfer>;

// These fill each ghost cell once. Ghost cells behind a wall mirror the cells in front of it.
Transfers ghost_transfers(const Mesh& mesh, int target);
// These replace the fluxes through the faces that a block shares with finer ones.
Transfers flux_transfers(const Mesh& mesh, int target);
// These fill `block`, whose number in the new mesh is `target`.
Transfers regrid_transfers(const Mesh& mesh, const Block& block, int target);

// One rank's share of an exchange. Two ranks list what passes between them in the same order.
struct Share {
  struct Entry {
    int peer;
    Transfer transfer;
  };
  std::vector<Entry> sent;      // These go to other ranks.
  std::vector<Entry> received;  // These come from any rank, including this one.
};

// The cost of each function grows with the rank's own blocks, and not with the whole mesh.
Share ghost_share(const Mesh& mesh, int rank, int ranks);
Share flux_share(const Mesh& mesh, int rank, int ranks);
Share regrid_share(const Mesh& before, const Mesh& after, int rank, int ranks);

}  // namespace gamut::amr
