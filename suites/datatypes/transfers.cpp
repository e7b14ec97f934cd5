#include "suites/datatypes/datatypes.h"

namespace gamut {
namespace {

// The message is read from memory through the sender's layout, because entries that overlap have to agree.
Bytes message_from(const TypedCount& layout, const Pattern& pattern) {
  const TypeMap map = type_map(layout.type, layout.count);
  const Bytes memory = bytes_of(pattern, map.true_upper_bound() - map.true_lower_bound());
  return gathered(memory, map.runs(-map.true_lower_bound()));
}

void transfer(Case& c, MemoryPair memory, const TypedCount& from, const TypedCount& to, const char* way,
              int message, Problems& problems) {
  const bool sends = c.rank() == 0;
  const TypedBuffer buffer(c, sends ? memory.from : memory.to, sends ? from : to,
                           sends ? TypedBuffer::sends : TypedBuffer::receives,
                           message_from(from, c.pattern(0, message)));
  if (sends) {
    REQUIRE_MPI(MPI_Send(buffer.origin(), buffer.count, buffer.type.get(), 1, message, c.comm()));
  } else {
    MPI_Status status;
    int elements = 0;
    REQUIRE_MPI(MPI_Recv(buffer.origin(), buffer.count, buffer.type.get(), 0, message, c.comm(), &status));
    REQUIRE_MPI(MPI_Get_elements(&status, buffer.type.get(), &elements));
    if (static_cast<std::size_t>(elements) != buffer.map.entries.size()) {
      problems.push_back({std::string(way) + ": MPI_Get_elements gives " + std::to_string(elements) +
                              ", not " + std::to_string(buffer.map.entries.size()),
                          kWrongStatusLabel});
    }
  }
  if (const auto wrong = buffer.mirror.mismatch())
    problems.push_back({way + (": " + *wrong), kWrongDataLabel});
  c.progress();
}

}  // namespace

Problems wrong_bounds(const TypeTree& tree) {
  const TypeMap map = type_map(tree);
  const Datatype type = make_datatype(tree);
  Problems problems;
  const auto expect = [&](const char* what, long found, long expected) {
    if (found != expected)
      problems.push_back({what + (" is " + std::to_string(found)) + ", not " + std::to_string(expected)});
  };
  int size = 0;
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  REQUIRE_MPI(MPI_Type_size(type.get(), &size));
  expect("the size", size, static_cast<long>(map.size()));
  if (map.entries.empty()) return problems;  // The standard gives an empty type no bounds.
  REQUIRE_MPI(MPI_Type_get_extent(type.get(), &lower_bound, &extent));
  expect("the lower bound", lower_bound, map.lower_bound);
  expect("the extent", extent, map.extent());
  REQUIRE_MPI(MPI_Type_get_true_extent(type.get(), &lower_bound, &extent));
  expect("the true lower bound", lower_bound, map.true_lower_bound());
  expect("the true extent", extent, map.true_upper_bound() - map.true_lower_bound());
  return problems;
}

Problems wrong_transfers(Case& c, MemoryPair memory, const TypedCount& layout) {
  const TypeMap map = type_map(layout.type, layout.count);
  const TypedCount plain{same_signature(map, 0), 1};
  const TypedCount gapped{same_signature(map, 1), 1};
  c.testing(describe(layout.type), layout.count);
  Problems problems;
  transfer(c, memory, layout, plain, "sent into a plain layout", 0, problems);
  if (map.overlaps()) return problems;  // An overlapping type is legal only for sending.
  transfer(c, memory, plain, layout, "received from a plain layout", 1, problems);
  transfer(c, memory, layout, layout, "on both sides", 2, problems);
  transfer(c, memory, gapped, layout, "received from a layout with gaps", 3, problems);
  return problems;
}

}  // namespace gamut
