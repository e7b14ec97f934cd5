// Which cells go from which block to which.
#pragma once

#include "suites/lib/mesh/mesh.h"

namespace gamut::amr {

// A field has a plane for its state, and then one for the fluxes along each axis.
constexpr int kStatePlane = 0;

// One box of a block's cells, all of which come from one other block.
struct Transfer {
  int source;  // blocks, by number
  int target;
  int plane;
  Triple direction;  // from the target towards the source; zeros in a regrid
  Triple first;      // in the target, whose ghost cells lie below 0 and from kBlockCells
  Triple size;
  Sampling sampling;

  std::int64_t doubles() const { return std::int64_t{size.product()} * kVariables; }
};
using Transfers = std::vector<Transfer>;

// These fill each ghost cell once. Behind a wall, those mirror the cells before it.
Transfers ghost_transfers(const Mesh& mesh, int target);
// These replace the fluxes through the faces that a block shares with finer ones.
Transfers flux_transfers(const Mesh& mesh, int target);
// These fill a block of another mesh, which is `target` there.
Transfers regrid_transfers(const Mesh& mesh, const Block& block, int target);

// One rank's part in an exchange. Two ranks list what passes between them in the same order.
struct Share {
  struct Entry {
    int peer;
    Transfer transfer;
  };
  std::vector<Entry> sent;      // to other ranks
  std::vector<Entry> received;  // from any, this one too
};

// The cost of each goes with the rank's own blocks, and not with the mesh's.
Share ghost_share(const Mesh& mesh, int rank, int ranks);
Share flux_share(const Mesh& mesh, int rank, int ranks);
Share regrid_share(const Mesh& before, const Mesh& after, int rank, int ranks);

}  // namespace gamut::amr
