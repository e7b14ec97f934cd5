#pragma once

#include "suites/lib/mesh/checks.h"
#include "suites/lib/mesh/problem.h"

namespace gamut::amr {

// One rank's part of a simulation between two cycles, on the host.
struct Snapshot {
  Mesh mesh;
  int cycle;
  // Of its own blocks, without ghost cells, one variable after the other.
  std::array<std::vector<double>, kVariables> variables{};
};

struct Setting {
  Network& network;
  Storage storage = Storage::of(Memory::host);
  Method method = Method::packed;
  const History* expected = nullptr;  // from a run on one rank
  History* recorded = nullptr;
};

struct Statistics {
  int split = 0;  // these three count the whole mesh's blocks
  int merged = 0;
  int moved = 0;
  int most_blocks = 0;
  std::int64_t block_steps = 0;
  std::size_t most_messages = 0;  // that this rank had under way at once
};

// Advection on an adapting mesh, which checks itself as it goes. All but the accessors are collective.
class Simulation {
 public:
  Simulation(const Problem& problem, const Setting& setting);
  Simulation(const Problem& problem, const Setting& setting, const Snapshot& start);

  // Stops, and returns false, once any rank has found a problem.
  bool run_to(int cycle);

  Snapshot snapshot() const;
  const Problems& problems() const { return problems_; }  // this rank's
  const Mesh& mesh() const { return field_->mesh(); }
  const std::vector<WrongCells>& wrong_cells() const {
    return wrong_cells_;
  }  // of those problems, in that mesh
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

// The history of the whole of a problem, on one rank and host memory. Throws if its other checks fail.
History history_on_one_rank(const Problem& problem);

}  // namespace gamut::amr
