#include "suites/lib/mesh/mesh.h"

#include <algorithm>

namespace gamut::amr {
namespace {

constexpr int kBitsPerAxis = 20;

std::uint64_t morton_key(const Block& block, int finest_level) {
  std::uint64_t key = 0;
  for (int bit = kBitsPerAxis - 1; bit >= 0; --bit) {
    for (int axis = 2; axis >= 0; --axis)
      key = key << 1 | ((block.at[axis] << (finest_level - block.level)) >> bit & 1);
  }
  return key;
}

std::vector<Block> roots_of(const Domain& domain) {
  std::vector<Block> roots(domain.roots.product());
  for (int index = 0; index < domain.roots.product(); ++index)
    roots[index] = {0, domain.roots.position(index)};
  return roots;
}

// Marks the blocks that wish to refine, and the coarser neighbours that must then refine too.
std::vector<bool> refining(const Mesh& mesh, const std::vector<Wish>& wishes) {
  std::vector<bool> refines(mesh.size());
  std::vector<int> due;
  for (int number = 0; number < mesh.size(); ++number) {
    if (wishes.at(number) == Wish::refine && mesh.blocks()[number].level < mesh.domain().finest_level)
      due.push_back(number);
  }
  const std::vector<Triple> directions = mesh.domain().directions();
  while (!due.empty()) {
    const int number = due.back();
    due.pop_back();
    const Block& block = mesh.blocks()[number];
    const bool is_new = !refines[number];
    refines[number] = true;
    if (!is_new || block.level == 0) continue;
    for (const Triple direction : directions) {
      const std::optional<Block> place = mesh.beside(block, direction);
      if (const auto coarser = place ? mesh.find(place->parent()) : std::nullopt) due.push_back(*coarser);
    }
  }
  return refines;
}

// All siblings must wish to merge, and no block that touches them may be finer or about to become finer.
bool may_merge(const Mesh& mesh, const Block& parent, const std::vector<Wish>& wishes,
               const std::vector<bool>& refines) {
  for (const Block& child : parent.children(mesh.domain())) {
    const std::optional<int> number = mesh.find(child);
    if (!number || wishes[*number] != Wish::coarsen) return false;
    for (const Triple direction : mesh.domain().directions()) {
      const std::optional<Block> place = mesh.beside(child, direction);
      if (!place || mesh.find(place->parent())) continue;
      if (const std::optional<int> neighbour = mesh.find(*place); !neighbour || refines[*neighbour])
        return false;
    }
  }
  return true;
}

}  // namespace

bool Domain::holds(const Block& block) const {
  if (block.level < 0 || block.level > finest_level) return false;
  for (int axis = 0; axis < 3; ++axis) {
    if (block.at[axis] < 0 || block.at[axis] >= blocks_along(axis, block.level)) return false;
  }
  return true;
}

std::vector<Triple> Domain::directions() const {
  std::vector<Triple> all;
  const Triple around = each(3, 1);
  for (int index = 0; index < around.product(); ++index) {
    Triple direction = around.position(index);
    for (int axis = 0; axis < dimensions; ++axis) --direction[axis];
    if (index != around.product() / 2) all.push_back(direction);
  }
  return all;
}

std::vector<Block> Block::children(const Domain& domain) const {
  std::vector<Block> all;
  for (int index = 0; index < domain.halves().product(); ++index) {
    const Triple half = domain.halves().position(index);
    all.push_back({level + 1, {2 * at[0] + half[0], 2 * at[1] + half[1], 2 * at[2] + half[2]}});
  }
  return all;
}

std::uint64_t Block::key() const {
  std::uint64_t key = level;
  for (int axis = 0; axis < 3; ++axis) key = key << kBitsPerAxis | at[axis];
  return key;
}

std::string Block::name() const {
  return "block " + spelled(at) + " of level " + std::to_string(level);
}

std::string spelled(Triple triple) {
  return "(" + std::to_string(triple[0]) + ", " + std::to_string(triple[1]) + ", " +
         std::to_string(triple[2]) + ")";
}

Mesh::Mesh(const Domain& domain) : Mesh(domain, roots_of(domain)) {}

Mesh::Mesh(const Domain& domain, std::vector<Block> leaves) : domain_(domain), blocks_(std::move(leaves)) {
  std::vector<std::pair<std::uint64_t, Block>> along_curve;
  along_curve.reserve(blocks_.size());
  for (const Block& block : blocks_) along_curve.emplace_back(morton_key(block, domain.finest_level), block);
  std::sort(along_curve.begin(), along_curve.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  for (int number = 0; number < size(); ++number) {
    blocks_[number] = along_curve[number].second;
    numbers_[blocks_[number].key()] = number;
  }
}

std::optional<int> Mesh::find(const Block& block) const {
  const auto found = numbers_.find(block.key());
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Block> Mesh::beside(const Block& block, Triple direction) const {
  Block place = block;
  for (int axis = 0; axis < 3; ++axis) {
    const int count = domain_.blocks_along(axis, block.level);
    const int at = block.at[axis] + direction[axis];
    if ((at < 0 || at >= count) && !domain_.periodic[axis]) return std::nullopt;
    place.at[axis] = (at + count) % count;
  }
  return place;
}

Mesh Mesh::adapted(const std::vector<Wish>& wishes) const {
  const std::vector<bool> refines = refining(*this, wishes);
  std::vector<Block> leaves;
  for (int number = 0; number < size(); ++number) {
    const Block& block = blocks_[number];
    const bool is_first_child = block.level > 0 && block.at[0] % 2 + block.at[1] % 2 + block.at[2] % 2 == 0;
    if (refines[number]) {
      for (const Block& child : block.children(domain_)) leaves.push_back(child);
    } else if (is_first_child && may_merge(*this, block.parent(), wishes, refines)) {
      leaves.push_back(block.parent());
      number += domain_.halves().product() - 1;  // Siblings follow each other on the curve.
    } else {
      leaves.push_back(block);
    }
  }
  return {domain_, leaves};
}

}  // namespace gamut::amr
