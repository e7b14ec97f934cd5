#include "suites/lib/mesh/checks.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>

namespace gamut::amr {
namespace {

constexpr double kRoundOff = 1e-14;

template <typename To, typename From>
To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

std::string in_full(double value) {
  std::ostringstream text;
  text.precision(17);
  text << value;
  return text.str();
}

std::string origin_of(const Exchange& exchange, const Mesh& mesh, int block, Triple cell) {
  for (const Share::Entry& entry : exchange.received()) {
    const Transfer& transfer = entry.transfer;
    bool holds = transfer.target == block;
    for (int axis = 0; axis < 3; ++axis)
      holds = holds && cell[axis] >= transfer.first[axis] &&
              cell[axis] < transfer.first[axis] + transfer.size[axis];
    if (holds) return describe(entry, mesh, mesh);
  }
  return mesh.blocks()[block].name() + ", where nothing was to arrive";
}

// This visits the ghost cells too.
template <typename Visit>
void for_each_padded_cell(const Field& field, int block, Visit visit) {
  const Triple ghosts = field.mesh().domain().ghosts();
  const Patch patch = field.patch(block);
  const Triple size = field.mesh().domain().each(kBlockCells + 2 * kGhostLayers, 1);
  for_each_cell(size, patch, [&](Triple cell, std::int64_t) {
    for (int axis = 0; axis < 3; ++axis) cell[axis] -= ghosts[axis];
    visit(cell, patch.at(cell));
  });
}

}  // namespace

// The values are whole numbers below 2^50, so that sums of eight are exact. No two cells of the finest level
// share a value.
double Witness::value(const Block& block, Triple cell, int variable) const {
  constexpr std::array<std::int64_t, 3> kWeights{0x2000'0005LL, 0x1'0003LL, 7};
  const Domain& domain = field_.mesh().domain();
  std::int64_t sum = 0x1234'5677LL * (1 + variable + std::int64_t{kVariables} * round_);
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const int coarseness = domain.finest_level - block.level;
    // The unit is half a cell.
    const int length = 2 * kBlockCells * domain.blocks_along(axis, domain.finest_level);
    int place = (2 * (block.at[axis] * kBlockCells + cell[axis]) + 1) * (1 << coarseness);
    if (place < 0) place = domain.periodic[axis] ? place + length : -place;
    if (place > length) place = domain.periodic[axis] ? place - length : 2 * length - place;
    sum += kWeights[axis] * place;
  }
  return static_cast<double>(sum);
}

void Witness::write() {
  field_.start_afresh(
      [&](int block, Triple cell, int v) { return value(field_.mesh().blocks()[block], cell, v); });
}

std::vector<WrongCells> Witness::check(const Exchange& exchange, Problems& problems) const {
  std::vector<WrongCells> cells;
  const HostView found = field_.view();
  for (int block = field_.first_block(); block < field_.end_block(); ++block) {
    int wrong = 0;
    std::string first;
    for_each_padded_cell(field_, block, [&](Triple cell, std::int64_t at) {
      for (int v = 0; v < kVariables; ++v) {
        const double expected = value(field_.mesh().blocks()[block], cell, v);
        if (found[at + v] == expected) continue;
        cells.push_back({block, cell, {1, 1, 1}});
        if (wrong++ == 0) {
          first = origin_of(exchange, field_.mesh(), block, cell) + ": variable " + std::to_string(v) +
                  " of cell " + spelled(cell) + " is " + in_full(found[at + v]) + ", not " +
                  in_full(expected);
        }
        break;
      }
    });
    if (wrong != 0)
      problems.push_back(std::to_string(wrong) + " cells of the linear field are wrong, first in " + first);
  }
  return cells;
}

Totals totals(const Field& field, Network& network) {
  const HostView state = field.view();
  const Domain& domain = field.mesh().domain();
  std::vector<std::uint64_t> own;
  for (int block = field.first_block(); block < field.end_block(); ++block) {
    std::array<long double, kVariables> sums{};
    for_each_cell(domain.cells(), field.patch(block), [&](Triple, std::int64_t at) {
      for (int v = 0; v < kVariables; ++v) sums[v] += state[at + v];
    });
    const int halvings = domain.dimensions * field.mesh().blocks()[block].level;
    for (const long double sum : sums)
      own.push_back(same_bits<std::uint64_t>(std::ldexp(static_cast<double>(sum), -halvings)));
  }
  std::array<long double, kVariables> sums{};
  const std::vector<std::uint64_t> all = network.gather(own);
  for (std::size_t index = 0; index < all.size(); ++index)
    sums[index % kVariables] += same_bits<double>(all[index]);
  Totals rounded{};
  std::copy(sums.begin(), sums.end(), rounded.begin());
  return rounded;
}

void check_conserved(const Totals& before, const Totals& now, const std::string& when, Problems& problems) {
  for (int v = 0; v < kVariables; ++v) {
    if (std::abs(now[v] - before[v]) <= kRoundOff * std::abs(before[v])) continue;
    return problems.push_back("variable " + std::to_string(v) + " is not conserved: its total was " +
                              in_full(before[v]) + ", and " + when + " is " + in_full(now[v]));
  }
}

History::History(const std::vector<std::uint64_t>& words) {
  for (std::size_t index = 0; index + 1 < words.size(); index += 2) record(words[index], words[index + 1]);
}

std::vector<std::uint64_t> History::words() const {
  std::vector<std::uint64_t> words;
  for (const auto& [moment, digest] : digests_) words.insert(words.end(), {moment, digest});
  return words;
}

bool History::has(std::uint64_t moment, std::uint64_t digest) const {
  const auto found = digests_.find(moment);
  return found != digests_.end() && found->second == digest;
}

std::uint64_t mixed(std::uint64_t digest, std::uint64_t word) {
  const std::uint64_t product = (digest ^ word) * 0x9e3779b97f4a7c15 + 1;
  return product ^ product >> 29;
}

std::uint64_t digest_of(const HostView& state, Triple size, const Patch& patch) {
  std::array<std::uint64_t, kVariables> lanes{};
  for_each_cell(size, patch, [&](Triple, std::int64_t at) {
    for (int v = 0; v < kVariables; ++v) lanes[v] = mixed(lanes[v], same_bits<std::uint64_t>(state[at + v]));
  });
  std::uint64_t digest = 0;
  for (const std::uint64_t lane : lanes) digest = mixed(digest, lane);
  return digest;
}

std::string describe(const Share::Entry& entry, const Mesh& from, const Mesh& to) {
  const Transfer& transfer = entry.transfer;
  const std::string direction =
      transfer.direction == Triple{0, 0, 0} ? "" : ", direction " + spelled(transfer.direction);
  return to.blocks()[transfer.target].name() + direction + ", from " + from.blocks()[transfer.source].name() +
         " on rank " + std::to_string(entry.peer);
}

}  // namespace gamut::amr
