#include "suites/lib/reference/random_types.h"

#include <algorithm>

#include "suites/lib/reference/random.h"

namespace gamut {
namespace {

constexpr std::size_t kMostEntries = 20000;
constexpr long kWidestSpan = 1 << 21;
constexpr int kMostAttempts = 500;  // Shrinking stops after this many attempts.

// Markers and plain entries in one structure have a case of their own, which many MPIs fail.
bool mixes_markers(const TypeTree& tree) {
  const auto is_marked = [](const TypeTree& child) { return type_map(child).has_markers; };
  return std::any_of(tree.children.begin(), tree.children.end(), is_marked) &&
         !std::all_of(tree.children.begin(), tree.children.end(), is_marked);
}

bool is_usable(const TypeTree& tree, int count) {
  if (mixes_markers(tree) || type_map(tree).entries.size() * count > kMostEntries) return false;
  const TypeMap map = type_map(tree, count);
  return !map.entries.empty() && map.extent() > 0 && !map.overlaps() &&
         map.true_upper_bound() - map.true_lower_bound() <= kWidestSpan;
}

bool is_usable_throughout(const TypeTree& tree) {
  return std::all_of(tree.children.begin(), tree.children.end(), is_usable_throughout) && is_usable(tree, 1);
}

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(Pattern(0, 0, 0).word(seed) ^ seed >> 30) {}

  TypedCount typed_count() {
    TypeTree type = tree(between(1, 4));
    // Some counts are large enough to fill several fragments of a pipeline.
    int count =
        between(0, 2) == 0 ? static_cast<int>(kMostEntries / type_map(type).entries.size()) : between(1, 3);
    while (!is_usable(type, count)) count /= 2;
    return {type, count};
  }

  TypeTree tree_of_bytes(int depth) {
    basic_size_ = 1;
    return tree(depth);
  }

 private:
  int between(int least, int most) { return static_cast<int>(random_.between(least, most)); }
  int sign() { return between(0, 3) == 0 ? -1 : 1; }

  TypeTree tree(int depth) {
    if (depth == 0) return types::basic(basic_size_);
    for (;;) {
      TypeTree candidate = around(tree(depth - 1), depth);
      if (is_usable(candidate, 1)) return candidate;
    }
  }

  // The blocks are in units of the old type, and in no order.
  std::vector<Block> blocks(bool same_length, long unit) {
    std::vector<Block> all(between(1, 5));
    const int length = between(1, 4);
    long end = between(-4, 4);
    for (Block& block : all) {
      block = {same_length ? length : between(0, 4), end * unit};
      end += block.length + between(0, 2);
    }
    shuffle(all, random_);
    return all;
  }

  TypeTree structure(const TypeTree& first, int depth) {
    TypeTree all = types::structure({}, {first});
    for (int more = between(0, 2); more > 0; --more) all.children.push_back(tree(between(0, depth - 1)));
    long end = static_cast<long>(between(-2, 2)) * basic_size_;
    for (const TypeTree& child : all.children) {
      const int length = between(1, 3);
      const TypeMap map = type_map(child, length);
      all.blocks.push_back({length, end - map.true_lower_bound()});
      end += map.true_upper_bound() - map.true_lower_bound() + static_cast<long>(between(0, 2)) * basic_size_;
    }
    return all;
  }

  TypeTree array(Constructor constructor, const TypeTree& old) {
    std::vector<Dimension> dimensions(between(1, 3));
    int processes = 1;
    for (Dimension& dimension : dimensions) {
      dimension.size = between(1, 6);
      dimension.subsize = between(1, dimension.size);
      dimension.start = between(0, dimension.size - dimension.subsize);
      dimension.distribution = static_cast<Distribution>(between(0, 2));
      if (dimension.distribution == Distribution::cyclic) dimension.block = between(0, 2);
      if (dimension.distribution != Distribution::none) processes *= dimension.processes = between(1, 3);
    }
    const bool fortran_order = between(0, 1) == 0;
    return constructor == Constructor::subarray
               ? types::subarray(dimensions, fortran_order, old)
               : types::darray(between(0, processes - 1), dimensions, fortran_order, old);
  }

  TypeTree around(const TypeTree& old, int depth) {
    const auto constructor = static_cast<Constructor>(between(1, static_cast<int>(Constructor::dup)));
    const TypeMap map = type_map(old);
    const int count = between(1, 6);
    const int length = between(1, 4);
    const long slack = between(0, 3);
    const long direction = sign();
    switch (constructor) {
      case Constructor::contiguous:
        return types::contiguous(count, old);
      case Constructor::vector:
        return types::vector(count, length, direction * (length + slack), old);
      case Constructor::hvector:
        return types::hvector(count, length, direction * (length * map.extent() + slack * basic_size_), old);
      case Constructor::indexed:
      case Constructor::indexed_block:
        return types::listed(constructor, blocks(constructor == Constructor::indexed_block, 1), old);
      case Constructor::hindexed:
      case Constructor::hindexed_block:
        return types::listed(constructor, blocks(constructor == Constructor::hindexed_block, map.extent()),
                             old);
      case Constructor::structure:
        return structure(old, depth);
      case Constructor::subarray:
      case Constructor::darray:
        return array(constructor, old);
      case Constructor::resized:
        return types::resized(old, map.lower_bound + (slack - 2) * basic_size_,
                              map.extent() + static_cast<long>(count - 2) * basic_size_);
      default:
        return types::dup(old);
    }
  }

  Random random_;
  int basic_size_ = 1 << between(0, 3);
};

// Each result is one step simpler than `tree`. The largest steps come first.
std::vector<TypeTree> simpler(const TypeTree& tree) {
  std::vector<TypeTree> all = tree.children;
  const auto variant = [&]() -> TypeTree& { return all.emplace_back(tree); };
  if (tree.constructor == Constructor::basic) return all;
  if (tree.count > 1) variant().count = tree.count - 1;
  if (tree.length > 1) variant().length = tree.length - 1;
  const bool lengths_are_free =
      tree.constructor != Constructor::indexed_block && tree.constructor != Constructor::hindexed_block;
  for (std::size_t i = 0; i < tree.blocks.size(); ++i) {
    if (lengths_are_free && tree.blocks[i].length > 1) variant().blocks[i].length = 1;
    if (tree.blocks.size() == 1) break;
    TypeTree& fewer = variant();
    const auto index = static_cast<std::ptrdiff_t>(i);
    fewer.blocks.erase(fewer.blocks.begin() + index);
    if (tree.constructor == Constructor::structure) fewer.children.erase(fewer.children.begin() + index);
  }
  if (tree.dimensions.size() > 1) {
    TypeTree& flatter = variant();
    flatter.rank /= flatter.dimensions.back().processes;
    flatter.dimensions.pop_back();
  }
  for (std::size_t i = 0; i < tree.children.size(); ++i) {
    for (TypeTree& child : simpler(tree.children[i])) variant().children[i] = std::move(child);
  }
  return all;
}

std::vector<TypedCount> simpler(const TypedCount& typed) {
  std::vector<TypedCount> all;
  for (const int count : {1, typed.count / 2, typed.count * 7 / 8}) {
    if (count > 0 && count < typed.count) all.push_back({typed.type, count});
  }
  for (TypeTree& type : simpler(typed.type)) all.push_back({std::move(type), typed.count});
  return all;
}

}  // namespace

TypedCount random_type(std::uint64_t seed) {
  return Generator(seed).typed_count();
}

TypeTree random_type_of_bytes(std::uint64_t seed, int depth) {
  return Generator(seed).tree_of_bytes(depth);
}

std::vector<TypeTree> simpler_types(const TypeTree& tree) {
  std::vector<TypeTree> all = simpler(tree);
  all.erase(std::remove_if(all.begin(), all.end(), std::not_fn(is_usable_throughout)), all.end());
  return all;
}

TypedCount shrink(TypedCount failing, const std::function<bool(const TypedCount&)>& fails) {
  for (int attempts = 0;;) {
    const std::vector<TypedCount> candidates = simpler(failing);
    const auto smaller = std::find_if(candidates.begin(), candidates.end(), [&](const TypedCount& candidate) {
      return is_usable_throughout(candidate.type) && is_usable(candidate.type, candidate.count) &&
             ++attempts <= kMostAttempts && fails(candidate);
    });
    if (smaller == candidates.end()) return failing;
    failing = *smaller;
  }
}

}  // namespace gamut
