// The collectives that move blocks of integers from ranks to ranks.
#include "suites/collectives/collectives.h"
#include "suites/lib/mpi/datatype.h"

namespace gamut {
namespace {

// At scale, this many elements in one buffer keep a node's ranks within its memory.
constexpr std::size_t kMostInAllBlocks = std::size_t{1} << 20;

enum class Shape { broadcast, gather, scatter, allgather, alltoall };
enum class Blocks { equal, v, w };

struct Movement {
  const char* stem;
  Sections sections;
  Shape shape;
  Blocks blocks;
  bool among_neighbours = false;

  bool has_root() const { return shape != Shape::allgather && shape != Shape::alltoall; }
};

// A block is identified by its sender, and by its slot in the send buffer.
using Share = Group::Neighbour;

struct Traffic {
  std::vector<Share> sends;
  std::vector<Share> receives;
};

Traffic traffic_of(const Movement& movement, const Group& group, int root) {
  const int me = group.own[group.index];
  const Shape shape = movement.shape;
  const bool is_personal = shape == Shape::scatter || shape == Shape::alltoall;
  const bool from_root = shape == Shape::broadcast || shape == Shape::scatter;
  const int slots = movement.among_neighbours ? group.destinations : static_cast<int>(group.peers.size());
  Traffic traffic;
  if (from_root ? me == root : shape != Shape::gather || group.is_peer(root)) {
    for (int slot = 0; slot < (is_personal ? slots : 1); ++slot) traffic.sends.push_back({me, slot});
  }
  for (const Share source : group.sources)
    traffic.receives.push_back({source.rank, is_personal ? source.slot : 0});
  if (movement.among_neighbours) return traffic;
  for (const int peer : group.peers) {
    if (from_root ? peer == root : shape != Shape::gather || me == root)
      traffic.receives.push_back({peer, is_personal ? group.index : 0});
  }
  return traffic;
}

// Where the blocks lie in a send or a receive buffer, and the arguments that say so.
class Side {
 public:
  // In the v and w forms the blocks differ in length, some are empty, and they lie in reverse order with
  // gaps. In the w form they differ in type too. `is_single` marks a side that can have only one block.
  Side(std::vector<Share> all, Blocks blocks, bool is_single, std::size_t usual, bool strided, int at_least)
      : shares(std::move(all)), count(blocks == Blocks::equal ? usual : 0), type(MPI_INT) {
    const bool is_listed = blocks != Blocks::equal && !is_single;
    std::vector<std::size_t> starts(shares.size());
    for (std::size_t step = 0; step < shares.size(); ++step) {
      const std::size_t slot = is_listed ? shares.size() - 1 - step : step;
      starts[slot] = size + (is_listed ? 2 * sizeof(int) : 0);
      size = starts[slot] + length(shares[slot], blocks, usual) * spacing(slot, blocks, strided);
      if (is_listed) size += size % (2 * sizeof(int));
    }
    for (std::size_t slot = 0; slot < shares.size(); ++slot) {
      const std::size_t elements = length(shares[slot], blocks, usual);
      const std::size_t extent = spacing(slot, blocks, strided);
      places.push_back(repeated({{0, sizeof(int)}}, elements, extent, starts[slot]));
      count = Count(elements);
      type = extent == sizeof(int) ? MPI_INT : spaced_.value().get();
      list(elements, blocks == Blocks::w ? starts[slot] : starts[slot] / extent);
    }
    // Arguments that the MPI must ignore on this rank are given valid values all the same.
    while (static_cast<int>(types.size()) < at_least) list(0, 0);
    if (strided && !is_listed && count.value > 0) {
      const TypeTree block = types::vector(static_cast<int>(count.value), 1, 2, types::basic(4));
      type = whole_block_.emplace(make_datatype(types::resized(block, 0, count.value * 8))).get();
      count = Count(1);
    }
  }

  // The standard says that a side's description is "significant only at root".
  void describe_as_null() {
    type = MPI_DATATYPE_NULL;
    counts.narrow = std::vector<int>();
    displacements.narrow = std::vector<int>();
  }

  void free_types() {
    spaced_.reset();
    whole_block_.reset();
  }

  std::vector<Share> shares;
  std::vector<Runs> places;
  std::size_t size = 0;
  Count count;
  MPI_Datatype type;
  Counts counts;
  Displacements displacements;
  std::vector<MPI_Datatype> types;

  // A block has the same length as the block that goes the other way, which an exchange in place requires.
  static std::size_t length(Share share, Blocks blocks, std::size_t usual) {
    if (blocks == Blocks::equal || usual == 0 || share.rank == MPI_PROC_NULL) return usual;
    return std::array<std::size_t, 4>{usual, usual + 3, 0, usual / 2 + 1}.at(
        (share.rank + share.slot + usual) % 4);
  }

 private:
  static std::size_t spacing(std::size_t slot, Blocks blocks, bool strided) {
    return (blocks == Blocks::w && slot % 2 == 1) != strided ? 2 * sizeof(int) : sizeof(int);
  }

  void list(std::size_t elements, std::size_t displacement) {
    counts.add(elements);
    displacements.add(displacement);
    types.push_back(type);
  }

  std::optional<Datatype> spaced_ = make_datatype(types::resized(types::basic(4), 0, 8));
  std::optional<Datatype> whole_block_;
};

struct Buffers {
  void* out;
  void* in;
};

void call(const Collective& run, const Movement& movement, Buffers buffers, const Side& s, const Side& r,
          int root) {
  const auto [out, in] = buffers;
  const bool is_equal = movement.blocks == Blocks::equal;
  switch (movement.shape) {
    case Shape::broadcast:
      return s.shares.empty() ? run(in, r.count, r.type, root) : run(out, s.count, s.type, root);
    case Shape::gather:
      return is_equal ? run(out, s.count, s.type, in, r.count, r.type, root)
                      : run(out, s.count, s.type, in, r.counts, r.displacements, r.type, root);
    case Shape::scatter:
      return is_equal ? run(out, s.count, s.type, in, r.count, r.type, root)
                      : run(out, s.counts, s.displacements, s.type, in, r.count, r.type, root);
    case Shape::allgather:
      return is_equal ? run(out, s.count, s.type, in, r.count, r.type)
                      : run(out, s.count, s.type, in, r.counts, r.displacements, r.type);
    case Shape::alltoall:
      break;
  }
  if (is_equal) return run(out, s.count, s.type, in, r.count, r.type);
  if (movement.blocks == Blocks::v)
    return run(out, s.counts, s.displacements, s.type, in, r.counts, r.displacements, r.type);
  if (!movement.among_neighbours)
    return run(out, s.counts, s.displacements, s.types.data(), in, r.counts, r.displacements, r.types.data());
  run(out, s.counts, s.displacements.wide.data(), s.types.data(), in, r.counts, r.displacements.wide.data(),
      r.types.data());
}

// One call of a case.
struct Step {
  Case& c;
  const Movement& movement;
  const Variant& variant;
  const Group& group;
  std::size_t number;
  int root;

  std::size_t count() const { return variant.counts[number]; }
  bool has_holes() const { return variant.strided || movement.blocks == Blocks::w; }
  bool is_in_place() const { return variant.in_place && (!movement.has_root() || c.rank() == root); }

  Bytes data(Share share, int start) const {
    const int message = ((static_cast<int>(number) * 8 + std::max(root, 0)) * 8 + share.slot) * 2 + start;
    return bytes_of(c.pattern(share.rank, message),
                    Side::length(share, movement.blocks, count()) * sizeof(int));
  }

  Image sent(const Side& side, int start) const {
    Image image(side.size, c.background());
    for (std::size_t slot = 0; slot < side.shares.size(); ++slot)
      image.holds(side.places[slot], data(side.shares[slot], start));
    return image;
  }

  Image received(const Side& side, int start) const {
    Image image(side.size, c.background());
    for (std::size_t slot = 0; slot < side.shares.size(); ++slot) {
      const Share share = side.shares[slot];
      const bool is_own = share.rank == c.rank();
      const bool stays_at_root =
          movement.shape == Shape::broadcast || (movement.shape == Shape::scatter && is_in_place());
      if (share.rank == MPI_PROC_NULL || (is_own && stays_at_root)) continue;
      if (is_in_place() && movement.shape == Shape::alltoall) {
        image.holds(side.places[slot], data({c.rank(), static_cast<int>(slot)}, start));
        image.becomes(side.places[slot], data(share, start));
      } else if (is_in_place() && is_own) {
        image.holds(side.places[slot], data(share, start));
      } else {
        image.receives(side.places[slot], data(share, start));
      }
    }
    return image;
  }

  void run(MemoryPair memory, const Procedure& procedure, Form form) const {
    if (has_holes() && count() > kMostWithHoles) return;
    const Shape shape = movement.shape;
    const bool has_block_for_each_rank = shape != Shape::broadcast && !movement.among_neighbours;
    if (has_block_for_each_rank && count() * c.size() > kMostInAllBlocks) return;
    const Traffic traffic = traffic_of(movement, group, root);
    Side s(traffic.sends, movement.blocks, shape != Shape::scatter && shape != Shape::alltoall, count(),
           variant.strided && number % 2 == 1, c.size());
    Side r(traffic.receives, movement.blocks, shape == Shape::broadcast || shape == Shape::scatter, count(),
           variant.strided && number % 2 == 0, c.size());
    Mirror out(c, memory.from, s.size);
    Mirror in(c, memory.to, r.size);
    Buffers buffers{out.data(), in.data()};
    if (is_in_place() && shape == Shape::scatter) buffers.in = MPI_IN_PLACE;
    if (is_in_place() && shape != Shape::scatter) buffers.out = MPI_IN_PLACE;
    if (variant.nulls_ignored) {
      if (s.shares.empty()) buffers.out = nullptr;
      if (r.shares.empty()) buffers.in = nullptr;
      if (shape == Shape::scatter && c.rank() != root) s.describe_as_null();
      if (shape == Shape::gather && c.rank() != root) r.describe_as_null();
    }
    const auto load = [&](int start) {
      out.load(sent(s, start));
      in.load(received(r, start));
    };
    c.testing(has_holes() ? "MPI_INT with holes" : "MPI_INT", count());
    Collective collective{procedure, form, group.comm(), load,
                          [&] { expect_as_imaged(c, out, in, count(), root); }};
    if (variant.frees_handles) {
      collective.after_call = [&] {
        s.free_types();
        r.free_types();
      };
    }
    call(collective, movement, buffers, s, r, group.root_argument(root));
  }
};

constexpr Sections kGather{"6.5", "6.12.3", "6.13.3"};
constexpr Sections kScatter{"6.6", "6.12.4", "6.13.4"};
constexpr Sections kAllgather{"6.7", "6.12.5", "6.13.5"};
constexpr Sections kAlltoall{"6.8", "6.12.6", "6.13.6"};
constexpr Sections kNeighbourGather{"8.6.1", "8.7.1", "8.8.1"};
constexpr Sections kNeighbourAlltoall{"8.6.2", "8.7.2", "8.8.2"};

constexpr std::array<Movement, 15> kMovements{{
    {"Bcast", {"6.4", "6.12.2", "6.13.2"}, Shape::broadcast, Blocks::equal},
    {"Gather", kGather, Shape::gather, Blocks::equal},
    {"Gatherv", kGather, Shape::gather, Blocks::v},
    {"Scatter", kScatter, Shape::scatter, Blocks::equal},
    {"Scatterv", kScatter, Shape::scatter, Blocks::v},
    {"Allgather", kAllgather, Shape::allgather, Blocks::equal},
    {"Allgatherv", kAllgather, Shape::allgather, Blocks::v},
    {"Alltoall", kAlltoall, Shape::alltoall, Blocks::equal},
    {"Alltoallv", kAlltoall, Shape::alltoall, Blocks::v},
    {"Alltoallw", kAlltoall, Shape::alltoall, Blocks::w},
    {"Neighbor_allgather", kNeighbourGather, Shape::allgather, Blocks::equal, true},
    {"Neighbor_allgatherv", kNeighbourGather, Shape::allgather, Blocks::v, true},
    {"Neighbor_alltoall", kNeighbourAlltoall, Shape::alltoall, Blocks::equal, true},
    {"Neighbor_alltoallv", kNeighbourAlltoall, Shape::alltoall, Blocks::v, true},
    {"Neighbor_alltoallw", kNeighbourAlltoall, Shape::alltoall, Blocks::w, true},
}};

}  // namespace

void define_movement_cases(Catalog& catalog) {
  for (const Movement& movement : kMovements) {
    const auto variants = [&](Form form) {
      if (movement.among_neighbours) return neighbour_variants(form);
      std::vector<Variant> all = dense_variants(form, movement.shape != Shape::broadcast, /*has_inter=*/true,
                                                form == Form::blocking ? Level::smoke : Level::standard);
      // The standard calls no argument of a broadcast insignificant.
      if (movement.shape == Shape::gather || movement.shape == Shape::scatter) add_null_variants(all);
      // An MPI keeps a single datatype alive in one way, and a list of them in another.
      if (movement.shape == Shape::broadcast || movement.blocks == Blocks::w)
        add_freeing_variant(all, "freed_type", form);
      return all;
    };
    add_collective(
        catalog, movement.stem, movement.sections, variants,
        [&movement](Case& c, MemoryPair memory, const Procedure& call, Form form, const Variant& variant) {
          const Group group(c, variant.topology);
          for (std::size_t number = 0; number < variant.counts.size(); ++number) {
            for (const int root : movement.has_root() ? variant.roots(number) : std::vector{-1})
              Step{c, movement, variant, group, number, root}.run(memory, call, form);
          }
        });
  }
}

}  // namespace gamut
