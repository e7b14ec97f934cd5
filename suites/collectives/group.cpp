#include <algorithm>
#include <numeric>

#include "suites/collectives/collectives.h"

namespace gamut {
namespace {

std::vector<int> range(int first, int end) {
  std::vector<int> ranks(end - first);
  std::iota(ranks.begin(), ranks.end(), first);
  return ranks;
}

int index_in(const std::vector<int>& ranks, int rank) {
  return static_cast<int>(std::find(ranks.begin(), ranks.end(), rank) - ranks.begin());
}

// Returns the ranks that `from` sends to in a directed graph of three. Rank 0 also sends to itself, and rank
// 2 to nobody.
std::vector<int> directed_edges(int from) {
  return std::array<std::vector<int>, 3>{{{2, 0, 1}, {2}, {}}}.at(from);
}

// The graph is a star of three ranks, with rank 1 in the middle.
std::vector<int> undirected_edges(int from) {
  return from == 1 ? std::vector{2, 0} : std::vector{1};
}

}  // namespace

Group::Group(Case& c, Topology topology) : own(range(0, c.size())), peers(own), index(c.rank()) {
  switch (topology) {
    case Topology::none:
      REQUIRE_MPI(MPI_Comm_dup(c.comm(), comm_.out()));
      break;
    case Topology::inter: {
      const int cut = c.size() / 2;
      own = range(0, cut);
      peers = range(cut, c.size());
      if (c.rank() >= cut) std::swap(own, peers);
      index = c.rank() - own[0];
      Owned<MPI_Comm> local(MPI_Comm_free);
      REQUIRE_MPI(MPI_Comm_split(c.comm(), own[0], index, local.out()));
      REQUIRE_MPI(MPI_Intercomm_create(local.get(), 0, c.comm(), peers[0], 0, comm_.out()));
      break;
    }
    case Topology::ring:
    case Topology::line:
      make_cartesian(c, {c.size()}, {static_cast<int>(topology == Topology::ring)});
      break;
    case Topology::flat_torus:
      make_cartesian(c, {1, c.size()}, {1, 0});
      break;
    case Topology::graph:
      make_graph(c);
      break;
    case Topology::dist_graph:
      make_dist_graph(c);
  }
  REQUIRE_MPI(MPI_Comm_set_errhandler(comm(), MPI_ERRORS_RETURN));
}

// At most one dimension is longer than 1. What a rank sends downwards is what its neighbour gets from above,
// even where both neighbours are one rank.
void Group::make_cartesian(Case& c, const std::vector<int>& sizes, const std::vector<int>& periodic) {
  REQUIRE_MPI(MPI_Cart_create(c.comm(), static_cast<int>(sizes.size()), sizes.data(), periodic.data(), 0,
                              comm_.out()));
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const int size = sizes[axis];
    const int place = c.rank() % size;
    for (const int step : {-1, 1}) {
      const bool is_wall = periodic[axis] == 0 && (place + step < 0 || place + step == size);
      sources.push_back({is_wall ? MPI_PROC_NULL : c.rank() - place + (place + step + size) % size,
                         2 * static_cast<int>(axis) + static_cast<int>(step < 0)});
    }
  }
  destinations = static_cast<int>(sources.size());
}

void Group::make_graph(Case& c) {
  std::vector<int> ends;
  std::vector<int> edges;
  for (const int rank : own) {
    for (const int other : undirected_edges(rank)) edges.push_back(other);
    ends.push_back(static_cast<int>(edges.size()));
  }
  REQUIRE_MPI(MPI_Graph_create(c.comm(), c.size(), ends.data(), edges.data(), 0, comm_.out()));
  for (const int other : undirected_edges(c.rank()))
    sources.push_back({other, index_in(undirected_edges(other), c.rank())});
  destinations = static_cast<int>(sources.size());
}

void Group::make_dist_graph(Case& c) {
  std::vector<int> from;
  for (int other = c.size() - 1; other >= 0; --other) {
    const std::vector<int> edges = directed_edges(other);
    const int slot = index_in(edges, c.rank());
    if (slot == static_cast<int>(edges.size())) continue;
    sources.push_back({other, slot});
    from.push_back(other);
  }
  std::vector<int> to = directed_edges(c.rank());
  destinations = static_cast<int>(to.size());
  to.reserve(1);  // Some MPIs refuse a null array, even an empty one.
  const std::vector<int> weights(c.size(), 1);
  REQUIRE_MPI(MPI_Dist_graph_create_adjacent(c.comm(), static_cast<int>(from.size()), from.data(),
                                             weights.data(), destinations, to.data(), weights.data(),
                                             MPI_INFO_NULL, 0, comm_.out()));
}

bool Group::is_peer(int rank) const {
  return index_in(peers, rank) < static_cast<int>(peers.size());
}

int Group::root_argument(int root) const {
  if (is_peer(root)) return index_in(peers, root);
  return root == own[index] ? MPI_ROOT : MPI_PROC_NULL;
}

}  // namespace gamut
