// A datatype with holes, in the calls that cut up or copy the buffer themselves. The suite `datatypes` covers
// the plain send and receive.
#include "suites/lib/mpi/datatype.h"
#include "suites/p2p/p2p.h"

namespace gamut {
namespace {

// Each integer is followed by a hole of its own size.
constexpr std::size_t kSpacing = 2 * sizeof(int);
constexpr int kParts = 3;
constexpr std::array<std::size_t, 2> kIntegersInPart{5, 2100};

Datatype spaced_integer() {
  return make_datatype(types::resized(types::basic(sizeof(int)), 0, kSpacing));
}

Runs places_of_integers(std::size_t count) {
  return repeated({{0, sizeof(int)}}, count, kSpacing);
}

Bytes integers_from(const Case& c, int rank, std::size_t count) {
  return bytes_of(c.pattern(rank, static_cast<int>(count)), count * sizeof(int));
}

// A partition begins at a multiple of the type's extent, and not of its size.
void partitions_with_holes(Case& c, MemoryPair memory) {
  const Datatype type = spaced_integer();
  for (const std::size_t in_part : kIntegersInPart) {
    const std::size_t count = kParts * in_part;
    Image image(count * kSpacing, c.background());
    if (c.rank() == 0) {
      image.holds(places_of_integers(count), integers_from(c, 0, count));
    } else {
      image.receives(places_of_integers(count), integers_from(c, 0, count));
    }
    const Mirror buffer(c, own_side(c, memory), image);
    c.testing("MPI_INT with holes", in_part);
    MPI_Request request = MPI_REQUEST_NULL;
    const Procedure prepare(c.rank() == 0 ? "MPI_Psend_init" : "MPI_Precv_init");
    prepare(buffer.data(), kParts, static_cast<MPI_Count>(in_part), type.get(), 1 - c.rank(), 0, c.comm(),
            MPI_INFO_NULL, &request);
    REQUIRE_MPI(MPI_Start(&request));
    if (c.rank() == 0) Procedure("MPI_Pready_range")(0, kParts - 1, request);
    REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
    REQUIRE_MPI(MPI_Request_free(&request));
    EXPECT_AS_IMAGED(buffer) << ", with partitions of " << in_part << " integers";
    c.progress();
  }
}

// The MPI has to pack one of the two messages into a buffer of its own.
void replace_with_holes(Case& c, MemoryPair memory, const Procedure& call, Form form) {
  const Datatype type = spaced_integer();
  const int peer = 1 - c.rank();
  for (const std::size_t in_part : kIntegersInPart) {
    const std::size_t count = kParts * in_part;
    Image image(count * kSpacing, c.background());
    image.holds(places_of_integers(count), integers_from(c, c.rank(), count));
    image.becomes(places_of_integers(count), integers_from(c, peer, count));
    const Mirror buffer(c, own_side(c, memory), image);
    c.testing("MPI_INT with holes", count);
    MPI_Status status{};
    MPI_Request request = MPI_REQUEST_NULL;
    void* last = form == Form::blocking ? static_cast<void*>(&status) : &request;
    call(buffer.data(), Count(count), type.get(), peer, 0, peer, 0, c.comm(), last);
    if (form != Form::blocking) REQUIRE_MPI(MPI_Wait(&request, &status));
    EXPECT_AS_IMAGED(buffer) << ", with the count " << count;
    int received = 0;
    REQUIRE_MPI(MPI_Get_count(&status, type.get(), &received));
    if (received != static_cast<int>(count))
      ADD_WRONG_STATUS() << "the status says " << received << " integers, not " << count;
    c.progress();
  }
}

}  // namespace

void define_strided_cases(Catalog& catalog) {
  catalog.add({"p2p/partitioned/strided", Ranks{2}, {"4.2", {"MPI_Psend_init", "MPI_Precv_init"}}},
              host_and_device(), partitions_with_holes);
  for (const Form form : {Form::blocking, Form::nonblocking}) {
    const std::string call = call_name("Sendrecv_replace", form);
    catalog.add(
        {family_name("p2p", call, "strided"), Ranks{2}, {form == Form::blocking ? "3.2.7" : "3.7.2", {call}}},
        host_and_device(),
        [=](Case& c, MemoryPair memory) { replace_with_holes(c, memory, Procedure(call), form); });
  }
}

}  // namespace gamut
