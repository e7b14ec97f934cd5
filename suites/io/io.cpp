// MPI-IO. A case has one kind of memory; the other side is the file, which is written and checked without
// MPI.
#include <algorithm>

#include "suites/io/file_image.h"
#include "suites/io/races.h"
#include "suites/lib/mpi/datatype.h"
#include "suites/lib/mpi/procedure.h"
#include "suites/support/mirror.h"

namespace gamut {
namespace {

enum class Position { offset, individual, shared, ordered };
enum class Timing { blocking, nonblocking, split };

struct Call {
  const char* before;  // These texts come before and after "read" or "write" in the call's name.
  const char* after;
  Position position;
  Timing timing;
};

constexpr std::array<Call, 14> kCalls{{
    {"", "_at", Position::offset, Timing::blocking},
    {"", "_at_all", Position::offset, Timing::blocking},
    {"i", "_at", Position::offset, Timing::nonblocking},
    {"i", "_at_all", Position::offset, Timing::nonblocking},
    {"", "_at_all", Position::offset, Timing::split},
    {"", "", Position::individual, Timing::blocking},
    {"", "_all", Position::individual, Timing::blocking},
    {"i", "", Position::individual, Timing::nonblocking},
    {"i", "_all", Position::individual, Timing::nonblocking},
    {"", "_all", Position::individual, Timing::split},
    {"", "_shared", Position::shared, Timing::blocking},
    {"i", "_shared", Position::shared, Timing::nonblocking},
    {"", "_ordered", Position::ordered, Timing::blocking},
    {"", "_ordered", Position::ordered, Timing::split},
}};

enum class Layout {
  plain,       // Each rank has one stretch of the file.
  view,        // The ranks' blocks alternate, between holes. The memory has holes too.
  uneven,      // One rank has a view with holes, one has a plain view, and one has nothing.
  tiles,       // The ranks hold tiles of a 2-D array, on a Cartesian communicator that reorders them.
  external32,  // This is like `plain`, but big-endian in the file.
  past_end,    // This is like `plain`, but the last rank asks for more than there is.
  shifted,     // The memory has no holes, but its datatype's data begins before the buffer's address.
  freed_type,  // This is like `view`, but the memory's datatype is freed before the wait.
};

struct Scenario {
  Call call;
  bool writes;
  Layout layout;
  std::string suffix;

  std::string stem() const {
    return std::string("MPI_File_") + call.before + (writes ? "write" : "read") + call.after;
  }
  std::string name() const { return stem() + (call.timing == Timing::split ? "_begin" : "") + suffix; }
  bool shares_pointer() const {
    return call.position == Position::shared || call.position == Position::ordered;
  }
};

constexpr int kRanks = 3;
constexpr int kBlock = 25;    // A block has this many integers.
constexpr long kHeader = 40;  // This many bytes come before the view.

// What one rank accesses.
struct Part {
  TypeTree filetype = types::basic(4);
  long offset = 0;  // The offset counts integers, within the view.
  int count = 0;

  // Returns where the data lies in the file.
  Runs runs() const {
    const TypeMap tile = type_map(filetype);
    if (tile.entries.size() == 1)
      return {{static_cast<std::size_t>(kHeader + offset * 4), count * sizeof(int)}};
    TypeMap map = type_map(filetype, static_cast<int>((offset + count) / tile.entries.size() + 1));
    map.entries = {map.entries.begin() + offset, map.entries.begin() + offset + count};
    return map.runs(kHeader);
  }
};

Part part_of(const Scenario& scenario, int rank, int blocks) {
  using namespace types;
  const int count = blocks * kBlock;
  const auto alternating = [](int place) {
    return resized(
        listed(Constructor::indexed, {{kBlock, static_cast<long>(place) * (kBlock + 2)}}, basic(4)), 0,
        4L * kRanks * (kBlock + 2));
  };
  const long turn = static_cast<long>(rank) * count;
  switch (scenario.layout) {
    case Layout::shifted:  // An MPI has one path for views with holes, and another for plain ones.
      return scenario.shares_pointer() ? Part{basic(4), turn, count} : Part{alternating(rank), 0, count};
    case Layout::freed_type:
    case Layout::view:  // A shared pointer needs the same view on all ranks.
      return scenario.shares_pointer() ? Part{alternating(1), turn, count}
                                       : Part{alternating(rank), 0, count};
    case Layout::uneven:
      if (rank == 0) return {alternating(1), 0, count};
      return {basic(4), 4L * count, rank == 1 ? 0 : count};
    case Layout::tiles:
      return {subarray({{blocks, blocks, 0}, {kRanks * kBlock, kBlock, rank * kBlock}}, false, basic(4)), 0,
              count};
    default:
      return {basic(4), turn, count};
  }
}

// Returns the datatype of the buffer.
TypeTree element_of(Layout layout) {
  using namespace types;
  if (layout == Layout::shifted) return listed(Constructor::indexed, {{kBlock, -3}}, basic(4));
  if (layout == Layout::view || layout == Layout::freed_type)
    return resized(contiguous(kBlock, basic(4)), 0, 4 * kBlock + 12);
  return basic(4);
}

MPI_Status access(const Scenario& scenario, MPI_File file, MPI_Offset offset, void* data, Count count) {
  std::optional<Datatype> owned = make_datatype(element_of(scenario.layout));
  MPI_Datatype type = owned->get();
  const Procedure call(scenario.name());
  MPI_Status status{};
  MPI_Request request = MPI_REQUEST_NULL;
  const auto with = [&](auto... last) {
    if (scenario.call.position == Position::offset) {
      call(file, offset, data, count, type, last...);
    } else {
      call(file, data, count, type, last...);
    }
  };
  if (scenario.call.position == Position::individual) REQUIRE_MPI(MPI_File_seek(file, offset, MPI_SEEK_SET));
  switch (scenario.call.timing) {
    case Timing::blocking:
      with(&status);
      break;
    case Timing::nonblocking:
      with(&request);
      if (scenario.layout == Layout::freed_type) owned.reset();
      REQUIRE_MPI(MPI_Wait(&request, &status));
      break;
    case Timing::split:
      with();
      Procedure(scenario.stem() + "_end")(file, data, &status);
  }
  return status;
}

// One opening of the file, and one access by each rank.
class Step {
 public:
  Step(Case& c, const Scenario& scenario, int blocks) : c_(c), scenario_(scenario), blocks_(blocks) {
    Owned<MPI_Comm> reordered(MPI_Comm_free);
    const bool is_tiled = scenario.layout == Layout::tiles;
    REQUIRE_MPI(MPI_Comm_split(c.comm(), 0, is_tiled ? -c.rank() : 0, reordered.out()));
    const std::array sizes{1, kRanks};
    const std::array periodic{0, 0};
    if (is_tiled) {
      REQUIRE_MPI(MPI_Cart_create(reordered.get(), 2, sizes.data(), periodic.data(), 0, comm_.out()));
    } else {
      REQUIRE_MPI(MPI_Comm_dup(reordered.get(), comm_.out()));
    }
  }

  void run(Memory memory) {
    const Image image = file_image();
    const SharedFile file(c_, contents_before(image));
    transfer(file.open(comm_.get(), scenario_.writes ? MPI_MODE_RDWR : MPI_MODE_RDONLY).get(), memory);
    expect_file_as_imaged(file, image);
    c_.progress();
  }

 private:
  Bytes data_of(int rank) const {
    return bytes_of(c_.pattern(rank, blocks_), part_of(scenario_, rank, blocks_).count * sizeof(int));
  }

  // The file ends with the last rank's data.
  Image file_image() const {
    std::size_t size = 0;
    for (int rank = 0; rank < kRanks; ++rank) {
      for (const Run run : part_of(scenario_, rank, blocks_).runs())
        size = std::max(size, run.offset + run.size);
    }
    Image image(size, c_.pattern(kRanks, blocks_));
    for (int rank = 0; rank < kRanks; ++rank) {
      Bytes data = data_of(rank);
      for (auto value = data.begin(); scenario_.layout == Layout::external32 && value != data.end();
           value += 4)
        std::reverse(value, value + 4);
      const Runs runs = part_of(scenario_, rank, blocks_).runs();
      if (scenario_.writes) {
        image.receives(runs, data);
      } else {
        image.holds(runs, data);
      }
    }
    return image;
  }

  void transfer(MPI_File file, Memory memory) {
    const Part part = part_of(scenario_, c_.rank(), blocks_);
    const int excess = scenario_.layout == Layout::past_end && c_.rank() == kRanks - 1 ? 9 : 0;
    const TypeTree element = element_of(scenario_.layout);
    const bool is_derived = element.constructor != Constructor::basic;
    const std::size_t count = is_derived ? blocks_ : part.count;
    const TypeMap map = type_map(element);
    const long origin = -map.lower_bound;
    const Runs runs = repeated(map.runs(origin), count, map.extent());
    Image image((count + excess) * map.extent(), c_.background());
    if (scenario_.writes) {
      image.holds(runs, data_of(c_.rank()));
    } else {
      image.receives(runs, data_of(c_.rank()));
    }
    image.is_undefined({{count * map.extent(), excess * sizeof(int)}});
    const Mirror buffer(c_, memory, image);

    c_.testing(is_derived ? describe(element) : "MPI_INT", count + excess);
    REQUIRE_MPI(MPI_File_set_view(file, kHeader, MPI_INT, make_datatype(part.filetype).get(),
                                  scenario_.layout == Layout::external32 ? "external32" : "native",
                                  MPI_INFO_NULL));
    // Accesses through the shared pointer have no order of their own, so the ranks take turns.
    const bool takes_turns = scenario_.call.position == Position::shared;
    for (int turn = 0; takes_turns && turn < c_.rank(); ++turn) PMPI_Barrier(c_.comm());
    const MPI_Status status =
        access(scenario_, file, part.offset, buffer.data() + origin, Count(count + excess));
    EXPECT_AS_IMAGED(buffer) << ", in the buffer of " << part.count << " integers";
    for (int turn = c_.rank(); takes_turns && turn < kRanks - 1; ++turn) PMPI_Barrier(c_.comm());

    int elements = 0;
    REQUIRE_MPI(MPI_Get_elements(&status, make_datatype(element).get(), &elements));
    if (elements != part.count)
      ADD_WRONG_STATUS() << "the status says " << elements << " integers, not " << part.count;
    if (excess == 0) expect_pointer_moved(file, part);
  }

  void expect_pointer_moved(MPI_File file, const Part& part) const {
    MPI_Offset found = 0;
    MPI_Offset expected = scenario_.call.position == Position::individual ? part.offset + part.count : 0;
    if (scenario_.shares_pointer()) {
      PMPI_Barrier(c_.comm());
      expected = static_cast<MPI_Offset>(kRanks) * part.count;
      REQUIRE_MPI(MPI_File_get_position_shared(file, &found));
    } else {
      REQUIRE_MPI(MPI_File_get_position(file, &found));
    }
    if (found != expected)
      ADD_FAILURE() << "the file pointer is at " << found << " afterwards, not at " << expected;
  }

  Case& c_;
  const Scenario& scenario_;
  int blocks_;
  Owned<MPI_Comm> comm_{MPI_Comm_free};
};

void add(Catalog& catalog, const Scenario& scenario, const char* variant, const Reach& reach) {
  constexpr std::array kSections{"14.4.2", "14.4.3", "14.4.4", "14.4.4"};
  const bool is_split = scenario.call.timing == Timing::split;
  Subject subject{is_split ? "14.4.5" : kSections.at(static_cast<int>(scenario.call.position)),
                  {scenario.name()}};
  if (is_split) subject.other_calls = {scenario.stem() + "_end"};
  if (scenario.layout == Layout::external32) subject.section = "14.5.2";
  catalog.add({family_name("io", scenario.name(), variant), Ranks{kRanks}, subject}, alike(reach),
              [scenario](Case& c, MemoryPair memory) {
                for (const int blocks : {3, 700}) Step(c, scenario, blocks).run(memory.to);
              });
}

}  // namespace

void define_cases(Catalog& catalog) {
  for (const bool writes : {true, false}) {
    for (const Call& call : kCalls) {
      const auto in = [&](Layout layout) { return Scenario{call, writes, layout, ""}; };
      const bool is_basic = call.position == Position::offset && call.timing == Timing::blocking;
      add(catalog, in(Layout::plain), "", broadly(is_basic ? Level::smoke : Level::standard));
      add(catalog, {call, writes, Layout::plain, "_c"}, "", host_and_device());
      add(catalog, in(Layout::view), "view", narrowly());
      if (is_basic || (call.position == Position::shared && call.timing == Timing::blocking))
        add(catalog, in(Layout::shifted), "shifted", host_and_device());
      if (in(Layout::plain).name() == "MPI_File_iread_all")
        add(catalog, in(Layout::freed_type), "freed_type", host_and_device());
      if (in(Layout::plain).shares_pointer()) continue;
      const Reach reach = host_and_device(is_basic ? Level::standard : Level::full);
      add(catalog, in(Layout::uneven), "uneven", reach);
      add(catalog, in(Layout::tiles), "tiles", reach);
      add(catalog, in(Layout::external32), "external32", reach);
      if (!writes) add(catalog, in(Layout::past_end), "past_end", reach);
    }
  }
  define_race_cases(catalog);
}

}  // namespace gamut
