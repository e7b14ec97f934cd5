// The calls that construct a datatype.
#include <array>

#include "suites/lib/program/lowering/builder.h"

namespace gamut::program {
namespace {

template <typename Item, typename Member>
Value column_of(const char* c_type, const std::vector<Item>& items, const Member& member) {
  Values values;
  for (const Item& item : items) values.push_back(std::invoke(member, item));
  return list_of(c_type, values);
}

std::pair<std::string, Values> array_constructor(const TypeTree& tree, const Value& old) {
  const auto of = [&](const auto& member) { return column_of("int", tree.dimensions, member); };
  const auto axes = static_cast<long>(tree.dimensions.size());
  const Value order = constant(tree.fortran_order ? "MPI_ORDER_FORTRAN" : "MPI_ORDER_C");
  if (tree.constructor == Constructor::subarray) {
    return {"MPI_Type_create_subarray",
            {axes, of(&Dimension::size), of(&Dimension::subsize), of(&Dimension::start), order, old}};
  }
  constexpr std::array kWays{"MPI_DISTRIBUTE_NONE", "MPI_DISTRIBUTE_BLOCK", "MPI_DISTRIBUTE_CYCLIC"};
  const Value ways =
      of([&](const Dimension& each) { return constant(kWays.at(static_cast<int>(each.distribution))); });
  const Value blocks = of([](const Dimension& each) {
    return each.block == 0 ? constant("MPI_DISTRIBUTE_DFLT_DARG") : Value(each.block);
  });
  long processes = 1;
  for (const Dimension& dimension : tree.dimensions) processes *= dimension.processes;
  return {"MPI_Type_create_darray",
          {processes, tree.rank, axes, of(&Dimension::size), ways, blocks, of(&Dimension::processes), order,
           old}};
}

// Returns the call's name, and its arguments without the new type.
std::pair<std::string, Values> constructor_of(const TypeTree& tree, const Values& old, long element_size) {
  const auto blocks = static_cast<long>(tree.blocks.size());
  const Value lengths = column_of("int", tree.blocks, &Block::length);
  const Value places = column_of("int", tree.blocks, &Block::displacement);
  const Value offsets = column_of("MPI_Aint", tree.blocks,
                                  [&](const Block& block) { return block.displacement * element_size; });
  switch (tree.constructor) {
    case Constructor::contiguous:
      return {"MPI_Type_contiguous", {tree.count, old[0]}};
    case Constructor::vector:
      return {"MPI_Type_vector", {tree.count, tree.length, tree.stride, old[0]}};
    case Constructor::hvector:
      return {"MPI_Type_create_hvector", {tree.count, tree.length, tree.stride * element_size, old[0]}};
    case Constructor::indexed:
      return {"MPI_Type_indexed", {blocks, lengths, places, old[0]}};
    case Constructor::hindexed:
      return {"MPI_Type_create_hindexed", {blocks, lengths, offsets, old[0]}};
    case Constructor::indexed_block:
      return {"MPI_Type_create_indexed_block", {blocks, lengths.items.at(0), places, old[0]}};
    case Constructor::hindexed_block:
      return {"MPI_Type_create_hindexed_block", {blocks, lengths.items.at(0), offsets, old[0]}};
    case Constructor::structure:
      return {"MPI_Type_create_struct", {blocks, lengths, offsets, list_of("MPI_Datatype", old)}};
    case Constructor::resized:
      return {"MPI_Type_create_resized",
              {old[0], tree.lower_bound * element_size, tree.extent * element_size}};
    case Constructor::dup:
      return {"MPI_Type_dup", {old[0]}};
    default:
      return array_constructor(tree, old[0]);
  }
}

}  // namespace

Value Builder::derive(const std::string& name, const TypeTree& tree) {
  if (tree.constructor == Constructor::basic) return constant(mpi_type_of(operation.element));
  Values old;
  for (const TypeTree& child : tree.children) {
    if (child.constructor != Constructor::basic) ++parts_;
    old.push_back(derive("part" + std::to_string(parts_), child));
  }
  auto [constructor, arguments] = constructor_of(tree, old, size_of(operation.element));
  Value made = variable(name, "MPI_Datatype");
  arguments.push_back(address_of(made));
  call(all_members, constructor, arguments);
  for (const Value& part : old) {
    if (part.kind == Value::variable) call(all_members, "MPI_Type_free", {address_of(part)});
  }
  return made;
}

MadeType Builder::make_type(const std::string& name, const TypeTree& tree) {
  const Value handle = derive(name, tree);
  if (handle.kind == Value::variable) {
    call(all_members, "MPI_Type_commit", {address_of(handle)});
    handles_.push_back(handle);
  }
  return {handle, std::make_shared<Layout>(tree)};
}

}  // namespace gamut::program
