// Checks derived datatypes against Gamut's own type map. In a case named a_to_b, rank 0 sends from memory of
// kind a, and rank 1 receives into kind b.
#include "suites/datatypes/datatypes.h"

namespace gamut {
namespace {

struct NamedType {
  const char* name;
  const char* section;
  TypeTree tree;
  Reach reach = narrowly();
};

std::vector<NamedType> named_types() {
  using namespace types;
  using C = Constructor;
  using D = Distribution;
  const TypeTree byte = basic(1);
  const TypeTree half = basic(2);
  const TypeTree word = basic(4);
  const TypeTree real = basic(8);
  const TypeTree record =
      structure({{1, 0}, {3, 8}, {5, 32}, {1, 38}, {1, 41}}, {word, real, byte, half, byte});
  const TypeTree scattered = listed(C::indexed, {{7, 40}, {1, 3}, {0, 20}, {30, 5}}, word);
  const std::vector<Dimension> box{{6, 3, 2}, {5, 4, 0}, {40, 33, 4}};
  const std::vector<Dimension> spread{{11, 0, 0, D::block, 0, 3}, {70, 0, 0, D::cyclic, 16, 2}, {2}};
  return {
      {"contiguous", "5.1.2", contiguous(13, real), broadly(Level::smoke)},
      {"vector", "5.1.2", vector(5, 13, 17, word), broadly(Level::smoke)},
      {"hvector", "5.1.2", hvector(4, 61, 67, byte)},
      {"indexed", "5.1.2", scattered, broadly()},
      {"hindexed", "5.1.2", listed(C::hindexed, {{9, 300}, {31, 2}, {1, 100}}, half)},
      {"indexed_block", "5.1.2", listed(C::indexed_block, {{8, 30}, {8, 2}, {8, 10}}, real)},
      {"hindexed_block", "5.1.2", listed(C::hindexed_block, {{12, 200}, {12, 4}, {12, 100}}, word)},
      {"struct", "5.1.2", record, broadly(Level::smoke)},
      {"subarray", "5.1.3", subarray(box, false, real), broadly()},
      {"subarray/fortran", "5.1.3", subarray({box.rbegin(), box.rend()}, true, real)},
      {"darray", "5.1.4", darray(4, spread, false, word)},
      {"darray/fortran", "5.1.4", darray(3, spread, true, word)},
      {"dup", "5.1.10", dup(scattered)},
      {"resized", "5.1.7", resized(contiguous(9, word), -8, 52)},
      {"resized/shorter", "5.1.7", resized(contiguous(16, resized(vector(6, 2, 32, real), 0, 16)), 0, 1536)},
      {"resized/negative", "5.1.7", resized(contiguous(9, word), 0, -40)},
      {"resized/within_struct", "5.1.6",
       structure({{1, 0}, {1, 96}}, {resized(contiguous(8, word), 0, 40), word})},
      {"negative_stride", "5.1.2", vector(5, 13, -17, word)},
      {"negative_stride/adjacent", "5.1.2", vector(9, 1, -1, real)},
      {"negative_stride/bytes", "5.1.2", hvector(4, 3, -200, contiguous(7, real))},
      {"negative_displacement", "5.1.2", listed(C::hindexed, {{20, -400}, {11, 40}, {3, -40}}, word)},
      {"offset", "5.1.2", listed(C::hindexed, {{25, 24}}, word)},
      {"overlapping", "5.1.11", vector(4, 20, 7, word)},
      {"empty", "5.1.2", vector(0, 3, 5, word)},
      {"empty/within_struct", "5.1.2",
       structure({{0, 800}, {20, 0}, {0, -80}, {9, 88}}, {real, word, real, word})},
      {"nested/hvector_of_indexed", "5.1.2", hvector(3, 2, 500, scattered), broadly()},
      {"nested/vector_of_struct", "5.1.2", vector(3, 2, 5, record)},
      {"nested/deep", "5.1.2",
       listed(C::indexed, {{1, 2}, {1, 0}},
              vector(2, 1, -2, subarray({{3, 2, 1}, {4, 3, 0}}, false, contiguous(5, half))))},
  };
}

void report(Case& c, const Problems& problems, const TypedCount& layout) {
  c.testing(describe(layout.type), layout.count);
  for (const Problem& problem : problems)
    ADD_FAILURE() << problem.label << problem.text << ", with " << layout.count << " of "
                  << describe(layout.type);
}

// The counts are 1, and then enough for the eager path, for a rendezvous, and for a pipeline of fragments.
void named_type(Case& c, MemoryPair memory, const TypeTree& tree) {
  const Problems bounds = wrong_bounds(tree);
  report(c, bounds, {tree, 1});
  if (on_any_rank(c, !bounds.empty())) return;  // The MPI would write outside the buffers.
  const std::size_t size = std::max<std::size_t>(type_map(tree).size(), 64);
  for (const std::size_t bytes : {size, 2_KiB, 20_KiB, 150_KiB}) {
    const TypedCount layout{tree, static_cast<int>((bytes + size - 1) / size)};
    report(c, wrong_transfers(c, memory, layout), layout);
  }
}

void random_types(Case& c, MemoryPair memory, std::uint64_t set) {
  constexpr std::uint64_t kTypesInSet = 8;
  Problems problems;
  const auto fails = [&](const TypedCount& layout) {
    problems = wrong_bounds(layout.type);
    if (on_any_rank(c, !problems.empty())) return true;
    problems = wrong_transfers(c, memory, layout);
    return on_any_rank(c, !problems.empty());
  };
  const char* chosen = std::getenv("GAMUT_SEED");
  const std::uint64_t seed = chosen != nullptr ? std::strtoull(chosen, nullptr, 10) : 1;
  for (std::uint64_t i = 0; i < kTypesInSet; ++i) {
    TypedCount layout = random_type((seed << 16) + set * kTypesInSet + i);
    if (!fails(layout)) continue;
    Problems last = problems;
    layout = shrink(layout, [&](const TypedCount& smaller) {
      if (!fails(smaller)) return false;
      last = problems;
      return true;
    });
    return report(c, last, layout);
  }
}

// One type joins two allocations by their addresses.
void bottom(Case& c, MemoryPair memory) {
  for (const int length : {5, 9000, 70000}) {
    const bool sends = c.rank() == 0;
    const auto part = [&](int message) {
      return TypedBuffer(c, sends ? memory.from : memory.to, {types::basic(4), length},
                         sends ? TypedBuffer::sends : TypedBuffer::receives, c.pattern(0, message));
    };
    const std::array parts{part(0), part(1)};
    std::array<MPI_Aint, 2> addresses{};
    for (const int i : {0, 1}) REQUIRE_MPI(MPI_Get_address(parts.at(i).origin(), &addresses.at(i)));
    const Datatype type = make_datatype(types::listed(
        Constructor::hindexed, {{length, addresses[0]}, {length, addresses[1]}}, types::basic(4)));
    if (sends) {
      REQUIRE_MPI(MPI_Send(MPI_BOTTOM, 1, type.get(), 1, 0, c.comm()));
    } else {
      REQUIRE_MPI(MPI_Recv(MPI_BOTTOM, 1, type.get(), 0, 0, c.comm(), MPI_STATUS_IGNORE));
    }
    for (const TypedBuffer& buffer : parts) EXPECT_AS_IMAGED(buffer.mirror);
  }
}

// The message ends within an element of the receiver's type.
void short_message(Case& c, MemoryPair memory) {
  const TypeTree row = types::vector(3, 40, 50, types::basic(4));
  for (const int elements : {7, 127, 50001}) {
    if (c.rank() == 0) {
      const TypedBuffer out(c, memory.from, {types::basic(4), elements}, TypedBuffer::sends,
                            c.pattern(0, elements));
      REQUIRE_MPI(MPI_Send(out.origin(), elements, MPI_INT, 1, 0, c.comm()));
      continue;
    }
    const int rows = elements / 120 + 2;
    TypeMap map = type_map(row, rows);
    Image image(map.upper_bound, c.background());
    map.entries.resize(elements);
    image.receives(map.runs(0), bytes_of(c.pattern(0, elements), map.size()));
    const Mirror in(c, memory.to, image);
    const Datatype type = make_datatype(row);
    MPI_Status status;
    int found = 0;
    REQUIRE_MPI(MPI_Recv(in.data(), rows, type.get(), 0, 0, c.comm(), &status));
    EXPECT_AS_IMAGED(in);
    REQUIRE_MPI(MPI_Get_elements(&status, type.get(), &found));
    EXPECT_EQ(found, elements) << "from MPI_Get_elements";
    REQUIRE_MPI(MPI_Get_count(&status, type.get(), &found));
    EXPECT_EQ(found, MPI_UNDEFINED) << "from MPI_Get_count";
  }
}

// A rank sends to itself from one layout to another, and frees the send type while it is in use.
void to_self(Case& c, MemoryPair memory) {
  for (const int count : {1, 600}) {
    const TypedCount from{types::vector(4, 15, 19, types::basic(4)), count};
    const TypedCount to{types::vector(3, 20, -23, types::basic(4)), count};
    const TypedBuffer out(c, memory.from, from, TypedBuffer::sends, c.pattern(c.rank(), count));
    const TypedBuffer in(c, memory.to, to, TypedBuffer::receives, c.pattern(c.rank(), count));
    MPI_Request request = MPI_REQUEST_NULL;
    REQUIRE_MPI(
        MPI_Isend(out.origin(), count, make_datatype(from.type).get(), c.rank(), 0, c.comm(), &request));
    REQUIRE_MPI(MPI_Recv(in.origin(), count, in.type.get(), c.rank(), 0, c.comm(), MPI_STATUS_IGNORE));
    REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_AS_IMAGED(in.mirror);
  }
}

}  // namespace

void define_cases(Catalog& catalog) {
  // These cases count under MPI_Type_commit in the table of calls, where they would otherwise hide MPI_Send's
  // own results.
  const auto subject = [](const char* section) { return Subject{section, {"MPI_Type_commit"}}; };
  for (const NamedType& type : named_types()) {
    catalog.add({std::string("datatypes/") + type.name, Ranks{2}, subject(type.section)}, type.reach,
                [tree = type.tree](Case& c, MemoryPair memory) { named_type(c, memory, tree); });
  }
  catalog.add({"datatypes/bottom", Ranks{2}, subject("5.1.12")}, narrowly(), bottom);
  catalog.add({"datatypes/short_message", Ranks{2}, subject("5.1.11")}, narrowly(), short_message);
  catalog.add({"datatypes/self", Ranks{2}, subject("5.1.9")}, narrowly(), to_self);
  define_packing_cases(catalog);
  for (std::uint64_t set = 1; set <= 64; ++set) {
    catalog.add({"datatypes/random/" + std::to_string(set), Ranks{2}, subject("5.1")},
                set <= 8 ? narrowly() : host_and_device(Level::full),
                [set](Case& c, MemoryPair memory) { random_types(c, memory, set); });
  }
}

}  // namespace gamut
