// The virtual topologies of a program. Members are given by their rank in the communicator.
#pragma once

#include "suites/lib/program/program.h"

namespace gamut::program {

constexpr int kNoNeighbour = -1;

// In the graph, each member sends to all later ones, and the last sends to the first. So most members have
// unlike numbers of sources and destinations.
inline bool has_edge(int from, int to, int size) {
  return from < to || (from == size - 1 && to == 0);
}

inline std::vector<int> neighbours_of(const Communicator& communicator, int member, bool are_destinations) {
  const int size = communicator.size();
  if (communicator.topology == Topology::ring) return {(member + size - 1) % size, (member + 1) % size};
  if (communicator.topology == Topology::line)
    return {member > 0 ? member - 1 : kNoNeighbour, member + 1 < size ? member + 1 : kNoNeighbour};
  std::vector<int> neighbours;
  for (int other = 0; other < size; ++other) {
    if (are_destinations ? has_edge(member, other, size) : has_edge(other, member, size))
      neighbours.push_back(other);
  }
  return neighbours;
}

}  // namespace gamut::program
