// A derived datatype as a value, and its type map, worked out from the standard's definitions without MPI.
#pragma once

#include "suites/lib/reference/image.h"

namespace gamut {

enum class Constructor {
  basic,
  contiguous,
  vector,
  hvector,
  indexed,
  hindexed,
  indexed_block,
  hindexed_block,
  structure,
  subarray,
  darray,
  resized,
  dup,
};

enum class Distribution { none, block, cyclic };

// One dimension of a subarray, or of a distributed array.
struct Dimension {
  int size;
  int subsize = 0;
  int start = 0;
  Distribution distribution = Distribution::none;
  int block = 0;  // Zero means the default.
  int processes = 1;
};

struct Block {
  int length;
  long displacement;
};

// Each constructor uses the members that it has arguments for.
struct TypeTree {
  Constructor constructor = Constructor::basic;
  // A structure has a child for each block, and other constructors have one.
  std::vector<TypeTree> children{};
  int count = 0;  // For a basic type this is the size of a char, short, int or double.
  int length = 0;
  long stride = 0;
  std::vector<Block> blocks{};
  long lower_bound = 0;
  long extent = 0;
  std::vector<Dimension> dimensions{};
  bool fortran_order = false;
  int rank = 0;
};

// These functions have MPI's names, and take their arguments in MPI's order.
namespace types {
TypeTree basic(int size);
TypeTree contiguous(int count, const TypeTree& old);
TypeTree vector(int count, int length, long stride, const TypeTree& old);
TypeTree hvector(int count, int length, long stride, const TypeTree& old);
// This serves the four indexed constructors.
TypeTree listed(Constructor constructor, const std::vector<Block>& blocks, const TypeTree& old);
TypeTree structure(const std::vector<Block>& blocks, const std::vector<TypeTree>& old);
TypeTree subarray(const std::vector<Dimension>& dimensions, bool fortran_order, const TypeTree& old);
TypeTree darray(int rank, const std::vector<Dimension>& dimensions, bool fortran_order, const TypeTree& old);
TypeTree resized(const TypeTree& old, long lower_bound, long extent);
TypeTree dup(const TypeTree& old);
}  // namespace types

// Returns a text like "hvector(3, 1, -16, contiguous(2, int))".
std::string describe(const TypeTree& tree);

struct TypeMap {
  struct Entry {
    long displacement;
    int size;
  };

  std::vector<Entry> entries;
  long lower_bound = 0;
  long upper_bound = 0;
  bool has_markers = false;  // If there are markers, they set the bounds, and the entries do not.

  long extent() const { return upper_bound - lower_bound; }
  std::size_t size() const;
  long true_lower_bound() const;
  long true_upper_bound() const;
  bool overlaps() const;
  // Returns where the entries lie in a buffer that starts `origin` bytes before displacement 0.
  Runs runs(long origin) const;
};

// Returns the map of `count` elements in a row, as a communication call would take them.
TypeMap type_map(const TypeTree& tree, int count = 1);

// Returns a type with the same signature. Its entries are in order, with room for `gap` entries after every
// third.
TypeTree same_signature(const TypeMap& map, int gap);

}  // namespace gamut
