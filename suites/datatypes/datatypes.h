// What the families of datatype cases share.
#pragma once

#include "suites/lib/mpi/datatype.h"
#include "suites/lib/reference/random_types.h"
#include "suites/support/mirror.h"

namespace gamut {

// A buffer that is laid out by a datatype.
struct TypedBuffer {
  enum Role { sends, receives };

  TypedBuffer(Case& c, Memory memory, const TypedCount& layout, Role role, const Pattern& message)
      : TypedBuffer(c, memory, layout, role, bytes_of(message, type_map(layout.type).size() * layout.count)) {
  }
  TypedBuffer(Case& c, Memory memory, const TypedCount& layout, Role role, const Bytes& message)
      : map(type_map(layout.type, layout.count)),
        count(layout.count),
        type(make_datatype(layout.type)),
        lead((7 - std::min(map.true_lower_bound(), 0L)) / 8 * 8),
        mirror(c, memory, image(c, role, message)) {}

  // Returns the address of displacement 0.
  std::uint8_t* origin() const { return mirror.data() + lead; }

  const TypeMap map;
  const int count;
  const Datatype type;
  const long lead;  // This many bytes are room for negative displacements.
  const Mirror mirror;

 private:
  Image image(Case& c, Role role, const Bytes& data) const {
    Image made(lead + std::max(map.true_upper_bound(), 0L), c.background());
    if (role == sends) {
      made.holds(map.runs(lead), data);
    } else {
      made.receives(map.runs(lead), data);
    }
    return made;
  }
};

// What this rank found wrong.
struct Problem {
  std::string text;
  const char* label = "";  // The label gives the kind of failure.
};
using Problems = std::vector<Problem>;

// Returns the problems with the size and the bounds that the MPI gives for the type.
Problems wrong_bounds(const TypeTree& tree);

// Returns the problems with messages from rank 0 to rank 1. The other side has the same layout, a plain one,
// or one with gaps.
Problems wrong_transfers(Case& c, MemoryPair memory, const TypedCount& layout);

void define_packing_cases(Catalog& catalog);

}  // namespace gamut
