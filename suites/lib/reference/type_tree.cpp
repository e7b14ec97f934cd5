#include "suites/lib/reference/type_tree.h"

#include <algorithm>
#include <array>
#include <climits>
#include <numeric>

namespace gamut {
namespace {

TypeTree derived(Constructor constructor, const TypeTree& old, int count = 0, int length = 0,
                 long stride = 0) {
  return {constructor, {old}, count, length, stride};
}

// Adds `length` copies of `old`, one extent apart.
void place(TypeMap& map, const TypeMap& old, long displacement, int length) {
  std::size_t next = map.entries.size();
  map.entries.resize(next + old.entries.size() * static_cast<std::size_t>(length));
  for (long copy = 0, at = displacement; copy < length; ++copy, at += old.extent()) {
    for (const TypeMap::Entry& entry : old.entries) {
      map.entries[next].displacement = at + entry.displacement;
      map.entries[next++].size = entry.size;
    }
    if (!old.has_markers) continue;
    map.lower_bound = std::min(map.has_markers ? map.lower_bound : LONG_MAX, at + old.lower_bound);
    map.upper_bound = std::max(map.has_markers ? map.upper_bound : LONG_MIN, at + old.upper_bound);
    map.has_markers = true;
  }
}

TypeMap with_markers(TypeMap map, long lower_bound, long extent) {
  return {std::move(map.entries), lower_bound, lower_bound + extent, true};
}

// Without markers, the extent is rounded up to the strictest alignment of an entry.
TypeMap with_bounds(TypeMap map) {
  if (map.has_markers) return map;
  long alignment = 1;
  for (const TypeMap::Entry entry : map.entries) alignment = std::max<long>(alignment, entry.size);
  map.lower_bound = map.true_lower_bound();
  const long span = map.true_upper_bound() - map.lower_bound;
  map.upper_bound = map.lower_bound + (span + alignment - 1) / alignment * alignment;
  return map;
}

// The grid of processes is in row-major order, whatever the array's is.
bool is_selected(const TypeTree& array, std::size_t axis, int index) {
  const Dimension& dimension = array.dimensions[axis];
  if (array.constructor == Constructor::subarray)
    return index >= dimension.start && index < dimension.start + dimension.subsize;
  int coordinate = array.rank;
  for (std::size_t later = axis + 1; later < array.dimensions.size(); ++later)
    coordinate /= array.dimensions[later].processes;
  const int even_share = (dimension.size + dimension.processes - 1) / dimension.processes;
  const int usual = dimension.distribution == Distribution::cyclic ? 1 : even_share;
  const int block = dimension.block == 0 ? usual : dimension.block;
  return index / block % dimension.processes == coordinate % dimension.processes;
}

TypeMap array_map(const TypeTree& array, TypeMap inner) {
  const std::size_t axes = array.dimensions.size();
  for (std::size_t step = 0; step < axes; ++step) {
    const std::size_t axis = array.fortran_order ? step : axes - 1 - step;
    TypeMap outer;
    for (int index = 0; index < array.dimensions[axis].size; ++index) {
      if (is_selected(array, axis, index)) place(outer, inner, index * inner.extent(), 1);
    }
    inner = with_markers(std::move(outer), 0, array.dimensions[axis].size * inner.extent());
  }
  return inner;
}

TypeMap map_of(const TypeTree& tree) {
  using C = Constructor;
  const C constructor = tree.constructor;
  if (constructor == C::basic) return {{{0, tree.count}}, 0, tree.count};
  TypeMap map;
  if (constructor == C::structure) {
    for (std::size_t i = 0; i < tree.blocks.size(); ++i)
      place(map, map_of(tree.children[i]), tree.blocks[i].displacement, tree.blocks[i].length);
    return with_bounds(std::move(map));
  }
  TypeMap old = map_of(tree.children.at(0));
  if (constructor == C::dup) return old;
  if (constructor == C::resized) return with_markers(std::move(old), tree.lower_bound, tree.extent);
  if (constructor == C::subarray || constructor == C::darray) return array_map(tree, std::move(old));
  const bool in_bytes =
      constructor == C::hvector || constructor == C::hindexed || constructor == C::hindexed_block;
  const long unit = in_bytes ? 1 : old.extent();
  for (long i = 0; i < tree.count; ++i) place(map, old, i * tree.stride * unit, tree.length);
  for (const Block block : tree.blocks) place(map, old, block.displacement * unit, block.length);
  return with_bounds(std::move(map));
}

std::string describe(const Dimension& dimension, Constructor constructor) {
  const std::string size = std::to_string(dimension.size);
  if (constructor == Constructor::subarray)
    return std::to_string(dimension.subsize) + " of " + size + " from " + std::to_string(dimension.start);
  constexpr std::array kNames{" undistributed", " block", " cyclic"};
  return size + kNames.at(static_cast<std::size_t>(dimension.distribution)) +
         (dimension.block == 0 ? "" : " " + std::to_string(dimension.block)) + " over " +
         std::to_string(dimension.processes);
}

}  // namespace

namespace types {

TypeTree basic(int size) {
  return {Constructor::basic, {}, size};
}
TypeTree contiguous(int count, const TypeTree& old) {
  return derived(Constructor::contiguous, old, count, 1, 1);
}
TypeTree vector(int count, int length, long stride, const TypeTree& old) {
  return derived(Constructor::vector, old, count, length, stride);
}
TypeTree hvector(int count, int length, long stride, const TypeTree& old) {
  return derived(Constructor::hvector, old, count, length, stride);
}
TypeTree listed(Constructor constructor, const std::vector<Block>& blocks, const TypeTree& old) {
  return {constructor, {old}, 0, 0, 0, blocks};
}
TypeTree structure(const std::vector<Block>& blocks, const std::vector<TypeTree>& old) {
  return {Constructor::structure, old, 0, 0, 0, blocks};
}
TypeTree subarray(const std::vector<Dimension>& dimensions, bool fortran_order, const TypeTree& old) {
  TypeTree tree = derived(Constructor::subarray, old);
  tree.dimensions = dimensions;
  tree.fortran_order = fortran_order;
  return tree;
}
TypeTree darray(int rank, const std::vector<Dimension>& dimensions, bool fortran_order, const TypeTree& old) {
  TypeTree tree = subarray(dimensions, fortran_order, old);
  tree.constructor = Constructor::darray;
  tree.rank = rank;
  return tree;
}
TypeTree resized(const TypeTree& old, long lower_bound, long extent) {
  return {Constructor::resized, {old}, 0, 0, 0, {}, lower_bound, extent};
}
TypeTree dup(const TypeTree& old) {
  return derived(Constructor::dup, old);
}

}  // namespace types

std::string describe(const TypeTree& tree) {
  using C = Constructor;
  constexpr std::array kBasic{"", "char", "short", "", "int", "", "", "", "double"};
  constexpr std::array kNames{
      "",       "contiguous", "vector", "hvector", "indexed", "hindexed", "indexed_block", "hindexed_block",
      "struct", "subarray",   "darray", "resized", "dup"};
  constexpr std::size_t kMostBlocks = 8;
  if (tree.constructor == C::basic) return kBasic.at(tree.count);
  std::string text;
  const auto add = [&](const std::string& argument) { text += (text.empty() ? "" : ", ") + argument; };
  if (tree.constructor == C::contiguous) add(std::to_string(tree.count));
  if (tree.constructor == C::vector || tree.constructor == C::hvector)
    add(std::to_string(tree.count) + ", " + std::to_string(tree.length) + ", " + std::to_string(tree.stride));
  for (std::size_t i = 0; i < std::min(tree.blocks.size(), kMostBlocks); ++i) {
    add(std::to_string(tree.blocks[i].length) +
        (tree.constructor == C::structure ? " " + describe(tree.children[i]) : "") + " at " +
        std::to_string(tree.blocks[i].displacement));
  }
  if (tree.blocks.size() > kMostBlocks) add("...");
  if (tree.constructor == C::darray) add("rank " + std::to_string(tree.rank));
  for (const Dimension& dimension : tree.dimensions) add(describe(dimension, tree.constructor));
  if (!tree.dimensions.empty()) add(tree.fortran_order ? "Fortran" : "C");
  if (tree.constructor != C::structure) add(describe(tree.children[0]));
  if (tree.constructor == C::resized)
    add(std::to_string(tree.lower_bound) + ", " + std::to_string(tree.extent));
  return kNames.at(static_cast<std::size_t>(tree.constructor)) + ("(" + text + ")");
}

std::size_t TypeMap::size() const {
  return std::accumulate(entries.begin(), entries.end(), std::size_t{0},
                         [](std::size_t sum, Entry entry) { return sum + entry.size; });
}

long TypeMap::true_lower_bound() const {
  long bound = entries.empty() ? 0 : LONG_MAX;
  for (const Entry entry : entries) bound = std::min(bound, entry.displacement);
  return bound;
}

long TypeMap::true_upper_bound() const {
  long bound = entries.empty() ? 0 : LONG_MIN;
  for (const Entry entry : entries) bound = std::max(bound, entry.displacement + entry.size);
  return bound;
}

bool TypeMap::overlaps() const {
  std::vector<Entry> sorted = entries;
  const auto is_before = [](Entry a, Entry b) { return a.displacement < b.displacement; };
  if (!std::is_sorted(sorted.begin(), sorted.end(), is_before))
    std::sort(sorted.begin(), sorted.end(), is_before);
  return std::adjacent_find(sorted.begin(), sorted.end(), [](Entry a, Entry b) {
           return a.displacement + a.size > b.displacement;
         }) != sorted.end();
}

Runs TypeMap::runs(long origin) const {
  Runs runs;
  for (const Entry entry : entries) {
    const auto offset = static_cast<std::size_t>(origin + entry.displacement);
    if (runs.empty() || runs.back().offset + runs.back().size != offset) runs.push_back({offset, 0});
    runs.back().size += entry.size;
  }
  return runs;
}

TypeMap type_map(const TypeTree& tree, int count) {
  TypeMap map;
  place(map, map_of(tree), 0, count);
  return with_bounds(std::move(map));
}

TypeTree same_signature(const TypeMap& map, int gap) {
  TypeTree tree = types::structure({}, {});
  long end = 0;
  for (const TypeMap::Entry entry : map.entries) {
    const long size = entry.size;
    if (tree.blocks.empty() || tree.children.back().count != size ||
        (gap != 0 && tree.blocks.back().length == 3)) {
      end = (end + size - 1) / size * size + gap * size;
      tree.blocks.push_back({0, end});
      tree.children.push_back(types::basic(entry.size));
    }
    ++tree.blocks.back().length;
    end += size;
  }
  const bool is_uniform = std::all_of(tree.children.begin(), tree.children.end(), [&](const TypeTree& child) {
    return child.count == tree.children[0].count;
  });
  if (tree.blocks.empty() || !is_uniform) return tree;
  return gap == 0 ? types::contiguous(tree.blocks[0].length, tree.children[0])
                  : types::listed(Constructor::hindexed, tree.blocks, tree.children[0]);
}

}  // namespace gamut
