// A forest of octrees, or quadtrees, whose leaves are blocks of cells. Every rank holds all of it, but no
// cells.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "kernels/cell_kernels.h"

namespace gamut::amr {

constexpr int kBlockCells = 8;  // along each axis
constexpr int kGhostLayers = 2;

struct Block;

struct Domain {
  int dimensions;
  Triple roots;                  // blocks at level 0
  std::array<bool, 3> periodic;  // or else between walls
  int finest_level;

  // `value` on the axes that there are, and `otherwise` on the third of a plane.
  Triple each(int value, int otherwise) const { return {value, value, dimensions == 3 ? value : otherwise}; }
  Triple cells() const { return each(kBlockCells, 1); }
  Triple ghosts() const { return each(kGhostLayers, 0); }
  Triple halves() const { return each(2, 1); }
  int blocks_along(int axis, int level) const { return axis < dimensions ? roots[axis] << level : 1; }
  bool holds(const Block& block) const;
  // Towards each face, edge and corner.
  std::vector<Triple> directions() const;
};

struct Block {
  int level;
  Triple at;  // among the blocks of its level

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
  explicit Mesh(const Domain& domain);  // the roots alone
  Mesh(const Domain& domain, std::vector<Block> leaves);

  const Domain& domain() const { return domain_; }
  // In Morton's order. A block's number is its place here.
  const std::vector<Block>& blocks() const { return blocks_; }
  int size() const { return static_cast<int>(blocks_.size()); }
  std::optional<int> find(const Block& block) const;

  // The place of the same level next to a block, unless a wall is in between.
  std::optional<Block> beside(const Block& block, Triple direction) const;

  // With a wish for each block. Blocks that touch never differ by more than a level, and none changes by
  // more.
  Mesh adapted(const std::vector<Wish>& wishes) const;

 private:
  Domain domain_;
  std::vector<Block> blocks_;
  std::unordered_map<std::uint64_t, int> numbers_;
};

// Each rank's stretch of the curve.
struct Partition {
  int blocks;
  int ranks;

  int first(int rank) const { return static_cast<int>(std::int64_t{blocks} * rank / ranks); }
  int count(int rank) const { return first(rank + 1) - first(rank); }
  int owner(int block) const { return static_cast<int>((std::int64_t{block + 1} * ranks - 1) / blocks); }
};

}  // namespace gamut::amr
