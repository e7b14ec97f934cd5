#include "suites/lib/mesh/transfers.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace gamut::amr {
namespace {

// Narrows a transfer to the cells that one child of its place holds. Returns false if the child holds none.
bool narrow_to_child(Transfer& transfer, const Block& child, const Domain& domain) {
  Sampling& sampling = transfer.sampling;
  sampling.merged = domain.halves();
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    constexpr int kHalf = kBlockCells / 2;
    static_assert(kGhostLayers <= kHalf,
                  "so that only the block's own stretch of an axis is ever cut in two");
    const int begin = child.at[axis] % 2 * kHalf;
    if (transfer.size[axis] == kBlockCells) {
      transfer.first[axis] = begin;
      transfer.size[axis] = kHalf;
    } else {
      sampling.start[axis] -= begin;
      if (sampling.start[axis] < 0 || sampling.start[axis] >= kHalf) return false;
    }
  }
  return true;
}

// Adds the transfers that fill a box of `block`, which lies within one place of that level.
void cover(const Mesh& mesh, const Block& block, Transfer box, Transfers& transfers) {
  const Domain& domain = mesh.domain();
  Block place = block;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const int cells = domain.blocks_along(axis, block.level) * kBlockCells;
    int cell = block.at[axis] * kBlockCells + box.first[axis];
    if (domain.periodic[axis]) {
      cell = (cell + cells) % cells;
    } else if (cell < 0 || cell >= cells) {
      cell = (cell < 0 ? 0 : 2 * cells) - 1 - cell;
      box.sampling.heading[axis] = -1;
    }
    place.at[axis] = cell / kBlockCells;
    box.sampling.start[axis] = cell % kBlockCells;
  }
  if (const auto same = mesh.find(place)) {
    box.source = *same;
    return transfers.push_back(box);
  }
  if (const auto coarser = place.level > 0 ? mesh.find(place.parent()) : std::nullopt) {
    box.source = *coarser;
    box.sampling.split = domain.halves();
    for (int axis = 0; axis < domain.dimensions; ++axis)
      box.sampling.start[axis] += place.at[axis] % 2 * kBlockCells;
    return transfers.push_back(box);
  }
  for (const Block& child : place.children(domain)) {
    Transfer part = box;
    if (!narrow_to_child(part, child, domain)) continue;
    part.source = mesh.find(child).value();
    transfers.push_back(part);
  }
}

Transfer ghost_box(const Domain& domain, int target, Triple direction) {
  Transfer box{0, target, kStatePlane, direction, {0, 0, 0}, domain.cells(), {}};
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] == 0) continue;
    box.first[axis] = direction[axis] < 0 ? -kGhostLayers : kBlockCells;
    box.size[axis] = kGhostLayers;
  }
  return box;
}

// `into` gives the transfers into a target block. `around` gives transfers whose sources include every target
// that a source block may have.
template <typename Into, typename Around>
Share share_of(Partition sources, Partition targets, int rank, Into into, Around around) {
  Share share;
  for (int target = targets.first(rank); target < targets.first(rank + 1); ++target) {
    for (const Transfer& transfer : into(target))
      share.received.push_back({sources.owner(transfer.source), transfer});
  }
  std::set<int> others;
  for (int source = sources.first(rank); source < sources.first(rank + 1); ++source) {
    for (const Transfer& transfer : around(source)) {
      if (targets.owner(transfer.source) != rank) others.insert(transfer.source);
    }
  }
  for (const int target : others) {
    for (const Transfer& transfer : into(target)) {
      if (sources.owner(transfer.source) == rank) share.sent.push_back({targets.owner(target), transfer});
    }
  }
  for (std::vector<Share::Entry>* entries : {&share.sent, &share.received}) {
    std::stable_sort(entries->begin(), entries->end(), [](const Share::Entry& a, const Share::Entry& b) {
      return std::tie(a.peer, a.transfer.target, a.transfer.source) <
             std::tie(b.peer, b.transfer.target, b.transfer.source);
    });
  }
  return share;
}

Share share_among_neighbours(const Mesh& mesh, int rank, int ranks, Transfers (*into)(const Mesh&, int)) {
  const Partition partition{mesh.size(), ranks};
  return share_of(
      partition, partition, rank, [&](int target) { return into(mesh, target); },
      [&](int source) { return ghost_transfers(mesh, source); });
}

}  // namespace

Transfers ghost_transfers(const Mesh& mesh, int target) {
  Transfers transfers;
  for (const Triple direction : mesh.domain().directions())
    cover(mesh, mesh.blocks()[target], ghost_box(mesh.domain(), target, direction), transfers);
  return transfers;
}

Transfers flux_transfers(const Mesh& mesh, int target) {
  Transfers transfers;
  for (int axis = 0; axis < mesh.domain().dimensions; ++axis) {
    for (const int side : {-1, 1}) {
      Triple direction{0, 0, 0};
      direction[axis] = side;
      Transfers across;
      cover(mesh, mesh.blocks()[target], ghost_box(mesh.domain(), target, direction), across);
      for (Transfer face : across) {
        if (face.sampling.merged.product() == 1) continue;
        face.plane = kStatePlane + 1 + axis;
        face.first[axis] = side < 0 ? 0 : kBlockCells;
        face.size[axis] = 1;
        face.sampling.start[axis] = side < 0 ? kBlockCells : 0;
        face.sampling.merged[axis] = 1;
        transfers.push_back(face);
      }
    }
  }
  return transfers;
}

Transfers regrid_transfers(const Mesh& mesh, const Block& block, int target) {
  Transfers transfers;
  cover(mesh, block, ghost_box(mesh.domain(), target, {0, 0, 0}), transfers);
  return transfers;
}

Share ghost_share(const Mesh& mesh, int rank, int ranks) {
  return share_among_neighbours(mesh, rank, ranks, ghost_transfers);
}

Share flux_share(const Mesh& mesh, int rank, int ranks) {
  return share_among_neighbours(mesh, rank, ranks, flux_transfers);
}

Share regrid_share(const Mesh& before, const Mesh& after, int rank, int ranks) {
  return share_of(
      {before.size(), ranks}, {after.size(), ranks}, rank,
      [&](int target) { return regrid_transfers(before, after.blocks()[target], target); },
      [&](int source) { return regrid_transfers(after, before.blocks()[source], source); });
}

}  // namespace gamut::amr
