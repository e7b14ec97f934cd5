#include "suites/lib/mpi/datatype.h"

namespace gamut {
namespace {

template <typename Value, typename Item, typename Member>
std::vector<Value> column(const std::vector<Item>& items, Member member) {
  std::vector<Value> values;
  values.reserve(items.size() + 1);  // Some MPIs refuse a null array, even an empty one.
  for (const Item& item : items) values.push_back(static_cast<Value>(std::invoke(member, item)));
  return values;
}

MPI_Datatype basic_type(int size) {
  if (size == 1) return MPI_CHAR;
  if (size == 2) return MPI_SHORT;
  return size == 4 ? MPI_INT : MPI_DOUBLE;
}

void make_array(const TypeTree& tree, MPI_Datatype old, MPI_Datatype* made) {
  const auto of = [&](auto member) { return column<int>(tree.dimensions, member); };
  const int axes = static_cast<int>(tree.dimensions.size());
  const int order = tree.fortran_order ? MPI_ORDER_FORTRAN : MPI_ORDER_C;
  if (tree.constructor == Constructor::subarray) {
    return REQUIRE_MPI(MPI_Type_create_subarray(axes, of(&Dimension::size).data(),
                                                of(&Dimension::subsize).data(), of(&Dimension::start).data(),
                                                order, old, made));
  }
  constexpr std::array<int, 3> kDistributions{MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK,
                                              MPI_DISTRIBUTE_CYCLIC};
  const auto ways =
      of([&](const Dimension& d) { return kDistributions.at(static_cast<int>(d.distribution)); });
  const auto blocks =
      of([](const Dimension& d) { return d.block == 0 ? MPI_DISTRIBUTE_DFLT_DARG : d.block; });
  int processes = 1;
  for (const Dimension& dimension : tree.dimensions) processes *= dimension.processes;
  REQUIRE_MPI(MPI_Type_create_darray(processes, tree.rank, axes, of(&Dimension::size).data(), ways.data(),
                                     blocks.data(), of(&Dimension::processes).data(), order, old, made));
}

void derive(const TypeTree& tree, const std::vector<MPI_Datatype>& old, MPI_Datatype* made) {
  const int blocks = static_cast<int>(tree.blocks.size());
  const auto lengths = column<int>(tree.blocks, &Block::length);
  const auto places = column<int>(tree.blocks, &Block::displacement);
  const auto offsets = column<MPI_Aint>(tree.blocks, &Block::displacement);
  switch (tree.constructor) {
    case Constructor::contiguous:
      return REQUIRE_MPI(MPI_Type_contiguous(tree.count, old[0], made));
    case Constructor::vector:
      return REQUIRE_MPI(
          MPI_Type_vector(tree.count, tree.length, static_cast<int>(tree.stride), old[0], made));
    case Constructor::hvector:
      return REQUIRE_MPI(MPI_Type_create_hvector(tree.count, tree.length, tree.stride, old[0], made));
    case Constructor::indexed:
      return REQUIRE_MPI(MPI_Type_indexed(blocks, lengths.data(), places.data(), old[0], made));
    case Constructor::hindexed:
      return REQUIRE_MPI(MPI_Type_create_hindexed(blocks, lengths.data(), offsets.data(), old[0], made));
    case Constructor::indexed_block:
      return REQUIRE_MPI(MPI_Type_create_indexed_block(blocks, lengths.at(0), places.data(), old[0], made));
    case Constructor::hindexed_block:
      return REQUIRE_MPI(MPI_Type_create_hindexed_block(blocks, lengths.at(0), offsets.data(), old[0], made));
    case Constructor::structure:
      return REQUIRE_MPI(MPI_Type_create_struct(blocks, lengths.data(), offsets.data(), old.data(), made));
    case Constructor::resized:
      return REQUIRE_MPI(MPI_Type_create_resized(old[0], tree.lower_bound, tree.extent, made));
    case Constructor::dup:
      return REQUIRE_MPI(MPI_Type_dup(old[0], made));
    default:
      return make_array(tree, old[0], made);
  }
}

Datatype make_uncommitted(const TypeTree& tree) {
  if (tree.constructor == Constructor::basic) {
    Datatype predefined(nullptr);
    *predefined.out() = basic_type(tree.count);
    return predefined;
  }
  std::vector<Datatype> children;
  children.reserve(tree.children.size());
  for (const TypeTree& child : tree.children) children.push_back(make_uncommitted(child));
  Datatype type(MPI_Type_free);
  derive(tree, column<MPI_Datatype>(children, &Datatype::get), type.out());
  return type;
}

}  // namespace

Datatype make_datatype(const TypeTree& tree) {
  Datatype type = make_uncommitted(tree);
  if (tree.constructor != Constructor::basic) REQUIRE_MPI(MPI_Type_commit(type.out()));
  return type;
}

}  // namespace gamut
