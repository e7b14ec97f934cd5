// A forest of octrees or quadtrees, whose leaves are blocks of cells. Every rank holds the whole forest,
// which has no cell data.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "kernels/cell_kernels.h"

namespace gamut::amr {

constexpr int kBlockCells = 8;  // A block has this many cells along each axis.
constexpr int kGhostLayers = 2;

struct Block;

struct Domain {
  int dimensions;
  Triple roots;                  // The domain has this many blocks at level 0.
  std::array<bool, 3> periodic;  // An axis that is not periodic ends in walls.
  int finest_level;

  // Returns `value` for each axis, except `otherwise` for the third axis of a 2-D domain.
  Triple each(int value, int otherwise) const { return {value, value, dimensions == 3 ? value : otherwise}; }
  Triple cells() const { return each(kBlockCells, 1); }
  Triple ghosts() const { return each(kGhostLayers, 0); }
  Triple halves() const { return each(2, 1); }
  int blocks_along(int axis, int level) const { return axis < dimensions ? roots[axis] << level : 1; }
  bool holds(const Block& block) const;
  // Returns the direction of each face, edge and corner.
  std::vector<Triple> directions() const;
};

struct Block {
  int level;
  Triple at;  // This is the position among the blocks of the same level.

  Block parent() const { return {level - 1, {at[0] / 2, at[1] / 2, at[2] / 2}}; }
  std::vector<Block> children(const Domain& domain) const;
  std::uint64_t key() const;
  std::string name() const;
  bool operator==(const Block& other) const { return level == other.level && at == other.at; }
};

std::string spelled(Triple triple);

enum class Wish { coarsen, stay, refine };

class Mesh {
 public:
  explicit Mesh(const Domain& domain);  // The mesh starts with the roots alone.
  Mesh(const Domain& domain, std::vector<Block> leaves);

  const Domain& domain() const { return domain_; }
  // The blocks are in Morton order. A block's number is its index here.
  const std::vector<Block>& blocks() const { return blocks_; }
  int size() const { return static_cast<int>(blocks_.size()); }
  std::optional<int> find(const Block& block) const;

  // Returns the place of the same level next to a block, unless a wall is in between.
  std::optional<Block> beside(const Block& block, Triple direction) const;

  // Takes a wish for each block. Blocks that touch never differ by more than one level, and no block changes
  // by more than one.
  Mesh adapted(const std::vector<Wish>& wishes) const;

 private:
  Domain domain_;
  std::vector<Block> blocks_;
  std::unordered_map<std::uint64_t, int> numbers_;
};

// Gives each rank one stretch of the Morton curve.
struct Partition {
  int blocks;
  int ranks;

  int first(int rank) const { return static_cast<int>(std::int64_t{blocks} * rank / ranks); }
  int count(int rank) const { return first(rank + 1) - first(rank); }
  int owner(int block) const { return static_cast<int>((std::int64_t{block + 1} * ranks - 1) / blocks); }
};

}  // namespace gamut::amr
