// The three checks of a simulation, none of which relies on another. Each adds what it finds to `Problems`.
#pragma once

#include <unordered_map>

#include "suites/lib/mesh/exchange.h"

namespace gamut::amr {

using Problems = std::vector<std::string>;

// A box of a block's cells that holds some wrong ones. Positions count from the block's first interior cell.
struct WrongCells {
  int block;
  Triple first;
  Triple size;
};

// The witness is a linear field, which every operator reproduces exactly. What a ghost cell must hold
// therefore follows from its position.
class Witness {
 public:
  Witness(Field& field, int round) : field_(field), round_(round) {}

  // Writes the field, with NaN in the ghost cells.
  void write();
  // Call this after the exchange. `exchange` serves only to say where a wrong cell came from.
  std::vector<WrongCells> check(const Exchange& exchange, Problems& problems) const;

 private:
  double value(const Block& block, Triple cell, int variable) const;

  Field& field_;
  int round_;
};

// The totals are the integral of each variable over all ranks' blocks. Computing them is collective.
using Totals = std::array<double, kVariables>;
Totals totals(const Field& field, Network& network);
void check_conserved(const Totals& before, const Totals& now, const std::string& when, Problems& problems);

// Holds digests of all that a run transfers, and of its blocks after each cycle. They do not depend on the
// number of ranks.
class History {
 public:
  History() = default;
  explicit History(const std::vector<std::uint64_t>& words);
  std::vector<std::uint64_t> words() const;

  void record(std::uint64_t moment, std::uint64_t digest) { digests_[moment] = digest; }
  bool has(std::uint64_t moment, std::uint64_t digest) const;

 private:
  std::unordered_map<std::uint64_t, std::uint64_t> digests_;
};

// Any change to one word changes the digest.
std::uint64_t mixed(std::uint64_t digest, std::uint64_t word);
std::uint64_t digest_of(const HostView& state, Triple size, const Patch& patch);

// Returns a text like "block (1, 2, 0) of level 2, direction (1, 1, 0), from block ... on rank 1".
std::string describe(const Share::Entry& entry, const Mesh& from, const Mesh& to);

}  // namespace gamut::amr
