// Ranks write small pieces of one file that lie side by side, many times over. An MPI that reads a stretch of
// the file, changes its own pieces and writes the stretch back has to lock it, or it undoes another rank's
// write now and then.
#include "suites/io/races.h"

#include "suites/io/file_image.h"
#include "suites/lib/mpi/datatype.h"
#include "suites/lib/mpi/procedure.h"

namespace gamut {
namespace {

// On a busy machine the ranks seldom run at the same moment, so a race needs many writes. A write takes 10 ms
// where spinning ranks share a core, so the time is limited too.
constexpr int kWrites = 25;  // A round has this many.
constexpr int kMostRounds = 120;
constexpr double kMostSeconds = 1.5;
constexpr std::size_t kUnalignedStart = 333;

// The ranks' pieces take turns in the file.
struct Pieces {
  int size;
  int in_each_write;

  int bytes_in_each_write() const { return size * in_each_write; }
  std::size_t start_of(int rank) const { return kUnalignedStart + static_cast<std::size_t>(rank) * size; }
};

// A small job gets a single writer for its collective writes, unless it asks for more.
Owned<MPI_Info> every_rank_writes(const Case& c) {
  Owned<MPI_Info> hints(MPI_Info_free);
  REQUIRE_MPI(MPI_Info_create(hints.out()));
  REQUIRE_MPI(MPI_Info_set(hints.get(), "cb_nodes", std::to_string(c.size()).c_str()));
  return hints;
}

void write_pieces(Case& c, const Procedure& call, Form form, MPI_File file, Pieces pieces,
                  const Bytes& data) {
  const Datatype own = make_datatype(types::resized(types::contiguous(pieces.size, types::basic(1)), 0,
                                                    static_cast<long>(c.size()) * pieces.size));
  REQUIRE_MPI(MPI_File_set_view(file, pieces.start_of(c.rank()), MPI_CHAR, own.get(), "native",
                                every_rank_writes(c).get()));
  const int count = pieces.bytes_in_each_write();
  c.testing("MPI_CHAR", count);
  for (MPI_Offset at = 0; at < static_cast<MPI_Offset>(data.size()); at += count) {
    if (form == Form::blocking) {
      call(file, at, &data[at], count, MPI_CHAR, MPI_STATUS_IGNORE);
    } else {
      MPI_Request request = MPI_REQUEST_NULL;
      call(file, at, &data[at], count, MPI_CHAR, &request);
      REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
    c.progress();
  }
}

void write_and_check(Case& c, const Procedure& call, Form form, Pieces pieces) {
  const std::size_t size = static_cast<std::size_t>(kWrites) * pieces.bytes_in_each_write();
  const auto data_of = [&](int rank) { return bytes_of(c.pattern(rank, pieces.size), size); };
  Image image(kUnalignedStart + c.size() * size, c.pattern(c.size(), pieces.size));
  for (int rank = 0; rank < c.size(); ++rank) {
    const std::size_t piece = pieces.size;
    image.receives(repeated({{0, piece}}, size / piece, c.size() * piece, pieces.start_of(rank)),
                   data_of(rank));
  }
  const SharedFile file(c, contents_before(image));
  write_pieces(c, call, form, file.open(c.comm(), MPI_MODE_RDWR).get(), pieces, data_of(c.rank()));
  expect_file_as_imaged(file, image);
}

void race(Case& c, const Procedure& call, Form form) {
  constexpr std::array<Pieces, 2> kPieces{{{601, 1}, {101, 3}}};
  const double start = MPI_Wtime();
  for (int round = 0, goes_on = 1; round < kMostRounds && goes_on != 0; ++round) {
    write_and_check(c, call, form, kPieces.at(round % kPieces.size()));
    // Rank 0 decides, because only it reads the file.
    goes_on =
        static_cast<int>(!testing::Test::HasFailure() && (round == 0 || MPI_Wtime() - start < kMostSeconds));
    REQUIRE_MPI(PMPI_Bcast(&goes_on, 1, MPI_INT, 0, c.comm()));
  }
}

}  // namespace

void define_race_cases(Catalog& catalog) {
  const auto add = [&](const std::string& call, Form form) {
    catalog.add({family_name("io", call, "race"), Ranks{4}, {"14.6.1", {call}}},
                over(like_pairs_of({Memory::host})),
                [=](Case& c, MemoryPair /*memory*/) { race(c, Procedure(call), form); });
  };
  add("MPI_File_write_at", Form::blocking);
  add("MPI_File_write_at_all", Form::blocking);
  add("MPI_File_iwrite_at_all", Form::nonblocking);
}

}  // namespace gamut
