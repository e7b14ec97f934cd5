// Pack and Unpack. In a case named a_to_b, the call reads memory of kind a and writes kind b.
#include <algorithm>

#include "suites/datatypes/datatypes.h"
#include "suites/lib/mpi/procedure.h"

namespace gamut {
namespace {

using Layouts = std::vector<TypedCount>;

Layouts uniform_layouts() {
  return {{types::basic(8), 33}, {types::vector(3, 30, -37, types::basic(4)), 300}};
}

Layouts mixed_layouts() {
  using types::basic;
  return {
      {types::structure({{3, 0}, {2, 16}, {3, 32}, {1, 36}}, {basic(4), basic(8), basic(1), basic(2)}), 5}};
}

// The position within a packed buffer, whose type depends on the call.
struct Position {
  void* for_call(const Procedure& call) { return call.is_large() ? static_cast<void*>(&wide) : &narrow; }
  MPI_Count value() const { return narrow + wide; }

  int narrow = 0;
  MPI_Count wide = 0;
};

// The packed form is the MPI's own, so it travels as MPI_PACKED, and the peer uses the layout itself. Both go
// through host memory, so that only the call under test sees the two kinds.
void pack_or_unpack(Case& c, MemoryPair memory, const Procedure& call, bool packs, const Layouts& layouts) {
  const int tester = packs ? 0 : 1;
  const auto role = c.rank() == 0 ? TypedBuffer::sends : TypedBuffer::receives;
  for (const TypedCount& layout : layouts) {
    const Memory typed_memory = packs ? memory.from : memory.to;
    const TypedBuffer typed(c, c.rank() == tester ? typed_memory : Memory::host, layout, role,
                            c.pattern(0, layout.count));
    c.testing(describe(layout.type), layout.count);
    int size = 0;
    REQUIRE_MPI(MPI_Pack_size(typed.count, typed.type.get(), c.comm(), &size));
    Bytes wire(size);
    Position position;
    Image image(size, c.background());
    if (c.rank() != tester) {
      if (packs) {
        REQUIRE_MPI(
            MPI_Recv(typed.origin(), typed.count, typed.type.get(), 0, 0, c.comm(), MPI_STATUS_IGNORE));
      } else {
        REQUIRE_MPI(MPI_Send(typed.origin(), typed.count, typed.type.get(), 1, 0, c.comm()));
      }
    } else if (packs) {
      image.is_undefined({{0, wire.size()}});
      const Mirror packed(c, memory.to, image);
      // The work takes two calls, and the second starts where the first ended.
      const std::array<int, 2> counts{2, typed.count - 2};
      const std::array<long, 2> starts{0, 2 * type_map(layout.type).extent()};
      for (const int i : {0, 1}) {
        call(typed.origin() + starts.at(i), Count(counts.at(i)), typed.type.get(), packed.data(), Count(size),
             position.for_call(call), c.comm());
      }
      EXPECT_AS_IMAGED(packed);
      if (position.value() > size)
        throw std::runtime_error("the position is past the end of the packed buffer");
      download({packed.data(), wire.size()}, memory.to, wire.data());
      REQUIRE_MPI(MPI_Send(wire.data(), static_cast<int>(position.value()), MPI_PACKED, 1, 0, c.comm()));
    } else {
      MPI_Status status;
      REQUIRE_MPI(MPI_Recv(wire.data(), size, MPI_PACKED, 0, 0, c.comm(), &status));
      REQUIRE_MPI(MPI_Get_count(&status, MPI_PACKED, &size));
      image.holds({{0, wire.size()}}, wire);
      const Mirror packed(c, memory.from, image);
      call(packed.data(), Count(size), position.for_call(call), typed.origin(), Count(typed.count),
           typed.type.get(), c.comm());
      EXPECT_EQ(position.value(), size) << "the position after unpacking all";
      EXPECT_AS_IMAGED(packed);
    }
    EXPECT_AS_IMAGED(typed.mirror) << ", with " << layout.count << " of " << describe(layout.type);
  }
}

// Data in memory, and in the form external32.
struct External {
  MPI_Datatype type;
  int count;
  std::size_t size;  // This is the size of the buffer in memory.
  std::size_t origin;
  Runs runs;
  Bytes native;
  Bytes packed;
};

void convert(Case& c, MemoryPair memory, const Procedure& call, bool packs, const External& data) {
  static_assert(sizeof(MPI_Aint) == sizeof(MPI_Count));
  Image native(data.size, c.background());
  Image packed(data.packed.size(), c.background());
  const Runs whole{{0, data.packed.size()}};
  // The MPI may write to the padding within a predefined type.
  if (data.type == MPI_LONG_DOUBLE) native.is_undefined({{0, data.size}});
  if (packs) {
    native.holds(data.runs, data.native);
  } else {
    native.receives(data.runs, data.native);
  }
  if (packs) {
    packed.receives(whole, data.packed);
  } else {
    packed.holds(whole, data.packed);
  }
  const Mirror typed(c, packs ? memory.from : memory.to, native);
  const Mirror bytes(c, packs ? memory.to : memory.from, packed);
  c.testing(datatype_name(data.type), data.count);
  const char* form = "external32";
  const auto size = static_cast<MPI_Aint>(data.packed.size());
  MPI_Aint position = 0;
  REQUIRE_MPI(MPI_Pack_external_size(form, data.count, data.type, &position));
  if (position != size)
    throw std::runtime_error("MPI_Pack_external_size gives " + std::to_string(position) + ", not " +
                             std::to_string(size));
  position = 0;
  if (packs) {
    call(form, typed.data() + data.origin, Count(data.count), data.type, bytes.data(), size, &position);
  } else {
    call(form, bytes.data(), size, &position, typed.data() + data.origin, Count(data.count), data.type);
  }
  EXPECT_EQ(position, size) << "the position afterwards";
  EXPECT_AS_IMAGED(typed) << ", in the native data";
  EXPECT_AS_IMAGED(bytes) << ", in the packed data";
}

// Each of the four basic types keeps its size, and becomes big-endian.
void external_layouts(Case& c, MemoryPair memory, const Procedure& call, bool packs, const Layouts& layouts) {
  for (const TypedCount& layout : layouts) {
    const TypeMap map = type_map(layout.type, layout.count);
    const Datatype type = make_datatype(layout.type);
    const long origin = -map.true_lower_bound();
    Bytes native = bytes_of(c.pattern(0, layout.count), map.size());
    for (std::uint8_t& byte : native) byte &= 0x3f;  // The mask rules out NaNs, and leaves plain ASCII.
    Bytes packed = native;
    auto entry = packed.begin();
    for (const TypeMap::Entry basic : map.entries) {
      std::reverse(entry, entry + basic.size);
      entry += basic.size;
    }
    convert(c, memory, call, packs,
            {type.get(), layout.count, static_cast<std::size_t>(origin + map.true_upper_bound()),
             static_cast<std::size_t>(origin), map.runs(origin), native, packed});
  }
}

template <typename T>
External external_values(MPI_Datatype type, const std::vector<T>& values, std::size_t significant,
                         Bytes packed) {
  Bytes native;
  for (const T& value : values) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(&value);
    native.insert(native.end(), bytes, bytes + significant);
  }
  return {type,
          static_cast<int>(values.size()),
          values.size() * sizeof(T),
          0,
          repeated({{0, significant}}, values.size(), sizeof(T)),
          native,
          std::move(packed)};
}

// The types whose external form is more than their bytes reversed (MPI 4.1, 14.5.2).
std::vector<std::pair<const char*, External>> converted_types() {
  constexpr std::size_t kLongDouble =
      std::numeric_limits<long double>::digits == 64 ? 10 : sizeof(long double);
  Bytes quadruple(16);
  quadruple[0] = 0xc0;  // The value is -2.5.
  quadruple[2] = 0x40;
  return {
      {"long",
       external_values<long>(MPI_LONG, {0x01020304, -2}, sizeof(long), {1, 2, 3, 4, 0xff, 0xff, 0xff, 0xfe})},
      {"long_double", external_values<long double>(MPI_LONG_DOUBLE, {-2.5L}, kLongDouble, quadruple)},
      {"complex", external_values<std::array<float, 2>>(MPI_C_FLOAT_COMPLEX, {{1.0F, -2.0F}}, 8,
                                                        {0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0})},
  };
}

}  // namespace

void define_packing_cases(Catalog& catalog) {
  for (const bool packs : {true, false}) {
    const std::string plain = packs ? "MPI_Pack" : "MPI_Unpack";
    const std::string external = plain + "_external";
    const auto add = [&](const std::string& suffix, const char* variant, const Layouts& layouts,
                         const Reach& reach) {
      for (const bool is_external : {false, true}) {
        const std::string call = (is_external ? external : plain) + suffix;
        const auto driver = is_external ? external_layouts : pack_or_unpack;
        catalog.add(
            {family_name("datatypes", call, variant), Ranks{2}, {is_external ? "5.3" : "5.2", {call}}}, reach,
            [=](Case& c, MemoryPair memory) { driver(c, memory, Procedure(call), packs, layouts); });
      }
    };
    add("", "", uniform_layouts(), broadly());
    add("", "struct", mixed_layouts(), narrowly());
    add("_c", "", uniform_layouts(), host_and_device());
    for (const auto& type : converted_types()) {
      catalog.add({family_name("datatypes", external, type.first), Ranks{2}, {"14.5.2", {external}}},
                  over(like_pairs_of({Memory::host})), [=](Case& c, MemoryPair memory) {
                    convert(c, memory, Procedure(external), packs, type.second);
                  });
    }
  }
}

}  // namespace gamut
