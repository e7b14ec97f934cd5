#pragma once

#include "suites/lib/mesh/checks.h"
#include "suites/lib/mesh/problem.h"

namespace gamut::amr {

// One rank's share of a simulation between two cycles, on the host.
struct Snapshot {
  Mesh mesh;
  int cycle;
  // These are the rank's own blocks without ghost cells, one variable after the other.
  std::array<std::vector<double>, kVariables> variables{};
};

struct Setting {
  Network& network;
  Storage storage = Storage::of(Memory::host);
  Method method = Method::packed;
  const History* expected = nullptr;  // It comes from a run on one rank.
  History* recorded = nullptr;
};

struct Statistics {
  int split = 0;  // These three count blocks of the whole mesh.
  int merged = 0;
  int moved = 0;
  int most_blocks = 0;
  std::int64_t block_steps = 0;
  std::size_t most_messages = 0;  // This rank had at most this many messages under way at once.
};

// Advection on an adapting mesh, which checks itself as it goes. All but the accessors are collective.
class Simulation {
 public:
  Simulation(const Problem& problem, const Setting& setting);
  Simulation(const Problem& problem, const Setting& setting, const Snapshot& start);

  // Stops, and returns false, once any rank has found a problem.
  bool run_to(int cycle);

  Snapshot snapshot() const;
  const Problems& problems() const { return problems_; }  // These are this rank's alone.
  const Mesh& mesh() const { return field_->mesh(); }
  // These are the cells of those problems, in that mesh.
  const std::vector<WrongCells>& wrong_cells() const { return wrong_cells_; }
  const Statistics& statistics() const { return statistics_; }

 private:
  bool run_cycle();
  bool is_sound();
  Exchange exchange(Share share, const Field& from, const Field& to);
  void try_witness(Exchange& ghosts);
  void compute_fluxes();
  void apply_fluxes();
  void regrid();
  void compare_arrivals(const Exchange& exchange, const Mesh& from, const std::string& when);
  void compare_blocks();
  bool is_as_on_one_rank(std::uint64_t moment, std::uint64_t digest) const;
  void check_totals(const std::string& when);

  Problem problem_;
  Setting setting_;
  std::unique_ptr<Field> field_;
  int cycle_;
  Totals totals_{};
  Problems problems_;
  std::vector<WrongCells> wrong_cells_;
  Statistics statistics_;
};

// Runs a whole problem on one rank and host memory. Throws if one of the other two checks fails.
History history_on_one_rank(const Problem& problem);

}  // namespace gamut::amr
