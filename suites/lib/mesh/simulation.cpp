#include "suites/lib/mesh/simulation.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kernels/cell_launch.h"

namespace gamut::amr {
namespace {

Snapshot initial_values(const Problem& problem, Mesh mesh, const Network& network, int variables) {
  const Partition partition{mesh.size(), network.size()};
  Snapshot snapshot{std::move(mesh), 0};
  for (int v = 0; v < variables; ++v) {
    for (int block = partition.first(network.rank()); block < partition.first(network.rank() + 1); ++block) {
      for_each_cell(problem.domain.cells(), {}, [&](Triple cell, std::int64_t) {
        snapshot.variables[v].push_back(problem.initial_value(snapshot.mesh.blocks()[block], cell, v));
      });
    }
  }
  return snapshot;
}

Mesh adapted_to(const Snapshot& snapshot, Network& network) {
  const int cells = snapshot.mesh.domain().cells().product();
  const std::vector<double>& values = snapshot.variables[0];
  std::vector<std::uint64_t> own;
  for (auto first = values.begin(); first != values.end(); first += cells)
    own.push_back(static_cast<std::uint64_t>(Problem::wish(*std::max_element(first, first + cells))));
  std::vector<Wish> wishes;
  for (const std::uint64_t wish : network.gather(own)) wishes.push_back(static_cast<Wish>(wish));
  return snapshot.mesh.adapted(wishes);
}

Snapshot beginning(const Problem& problem, Network& network) {
  Mesh mesh(problem.domain);
  for (int level = 0; level < problem.domain.finest_level; ++level)
    mesh = adapted_to(initial_values(problem, mesh, network, 1), network);
  return initial_values(problem, mesh, network, kVariables);
}

double scale_of(const Block& block, const Domain& domain) {
  return std::ldexp(1.0, block.level - domain.finest_level);
}

void count_changes(const Mesh& before, const Mesh& after, int ranks, Statistics& statistics) {
  for (int number = 0; number < after.size(); ++number) {
    const Block& block = after.blocks()[number];
    if (const auto earlier = before.find(block)) {
      if (Partition{before.size(), ranks}.owner(*earlier) != Partition{after.size(), ranks}.owner(number))
        ++statistics.moved;
    } else if (block.level > 0 && before.find(block.parent())) {
      ++statistics.split;
    } else {
      ++statistics.merged;
    }
  }
}

}  // namespace

Simulation::Simulation(const Problem& problem, const Setting& setting)
    : Simulation(problem, setting, beginning(problem, setting.network)) {}

Simulation::Simulation(const Problem& problem, const Setting& setting, const Snapshot& start)
    : problem_(problem),
      setting_(setting),
      field_(std::make_unique<Field>(start.mesh, setting.network.rank(), setting.network.size(),
                                     setting.storage)),
      cycle_(start.cycle) {
  std::vector<double> state(field_->state_size());
  std::size_t next = 0;
  for (int block = field_->first_block(); block < field_->end_block(); ++block) {
    for_each_cell(problem.domain.cells(), field_->patch(block), [&](Triple, std::int64_t at) {
      for (int v = 0; v < kVariables; ++v) state[at + v] = start.variables[v].at(next);
      ++next;
    });
  }
  field_->set_state(state);
  totals_ = totals(*field_, setting.network);
  compare_blocks();
}

Snapshot Simulation::snapshot() const {
  const HostView state = field_->view();
  Snapshot snapshot{field_->mesh(), cycle_};
  for (int block = field_->first_block(); block < field_->end_block(); ++block) {
    for_each_cell(problem_.domain.cells(), field_->patch(block), [&](Triple, std::int64_t at) {
      for (int v = 0; v < kVariables; ++v) snapshot.variables[v].push_back(state[at + v]);
    });
  }
  return snapshot;
}

bool Simulation::run_to(int cycle) {
  while (is_sound()) {
    if (cycle_ >= cycle) return true;
    if (!run_cycle()) break;
    regrid();
  }
  return false;
}

bool Simulation::is_sound() {
  const std::vector<std::uint64_t> counts = setting_.network.gather({problems_.size()});
  return *std::max_element(counts.begin(), counts.end()) == 0;
}

Exchange Simulation::exchange(Share share, const Field& from, const Field& to) {
  Exchange made(std::move(share), from, to, setting_.method, setting_.storage, setting_.network);
  statistics_.most_messages = std::max(statistics_.most_messages, made.messages());
  return made;
}

bool Simulation::run_cycle() {
  const Mesh& mesh = field_->mesh();
  const Network& network = setting_.network;
  Exchange ghosts = exchange(ghost_share(mesh, network.rank(), network.size()), *field_, *field_);
  Exchange fluxes = exchange(flux_share(mesh, network.rank(), network.size()), *field_, *field_);
  statistics_.most_blocks = std::max(statistics_.most_blocks, mesh.size());
  try_witness(ghosts);
  for (int step = 0; step < problem_.steps_per_cycle; ++step) {
    if (!is_sound()) return false;
    ghosts.run();
    compare_arrivals(ghosts, mesh, "in step " + std::to_string(cycle_ * problem_.steps_per_cycle + step + 1));
    compute_fluxes();
    fluxes.run();
    apply_fluxes();
    check_totals("after step " + std::to_string(cycle_ * problem_.steps_per_cycle + step + 1));
    statistics_.block_steps += mesh.size();
  }
  return is_sound();
}

void Simulation::try_witness(Exchange& ghosts) {
  const std::vector<double> kept = field_->state();
  Witness witness(*field_, cycle_);
  witness.write();
  ghosts.run();
  wrong_cells_ = witness.check(ghosts, problems_);
  field_->set_state(kept);
}

void Simulation::compute_fluxes() {
  const Domain& domain = problem_.domain;
  const Span cells = field_->array().span();
  for (int number = field_->first_block(); number < field_->end_block(); ++number) {
    const Block& block = field_->mesh().blocks()[number];
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      Triple faces = domain.cells();
      ++faces[axis];
      const bool has_walls = !domain.periodic[axis];
      enqueue(FaceFlux{faces,
                       field_->patch(number),
                       field_->patch(number, 1 + axis),
                       axis,
                       {problem_.speed[0], problem_.speed[1], problem_.speed[2]},
                       scale_of(block, domain),
                       has_walls && block.at[axis] == 0,
                       has_walls && block.at[axis] == domain.blocks_along(axis, block.level) - 1},
              cells, cells, setting_.storage.memory);
    }
  }
}

void Simulation::apply_fluxes() {
  const Domain& domain = problem_.domain;
  const Span cells = field_->array().span();
  for (int number = field_->first_block(); number < field_->end_block(); ++number) {
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      enqueue(ApplyFlux{domain.cells(), field_->patch(number, 1 + axis), field_->patch(number), axis,
                        scale_of(field_->mesh().blocks()[number], domain)},
              cells, cells, setting_.storage.memory);
    }
  }
}

void Simulation::regrid() {
  Network& network = setting_.network;
  Mesh after = adapted_to(snapshot(), network);
  const std::unique_ptr<Field> before = std::move(field_);
  field_ = std::make_unique<Field>(std::move(after), network.rank(), network.size(), setting_.storage);
  field_->start_afresh([](int, Triple, int) { return NAN; });  // NaN makes a lost block show.
  Exchange moves = exchange(regrid_share(before->mesh(), field_->mesh(), network.rank(), network.size()),
                            *before, *field_);
  moves.run();
  count_changes(before->mesh(), field_->mesh(), network.size(), statistics_);
  const std::string number = std::to_string(++cycle_);
  compare_arrivals(moves, before->mesh(), "in regrid " + number);
  check_totals("after regrid " + number);
  if (problems_.empty()) compare_blocks();
}

bool Simulation::is_as_on_one_rank(std::uint64_t moment, std::uint64_t digest) const {
  if (setting_.recorded != nullptr) setting_.recorded->record(moment, digest);
  return setting_.expected == nullptr || setting_.expected->has(moment, digest);
}

void Simulation::compare_arrivals(const Exchange& exchange, const Mesh& from, const std::string& when) {
  const HostView state = field_->view();
  const std::uint64_t time = std::hash<std::string>()(when);
  for (const Share::Entry& entry : exchange.received()) {
    const Transfer& transfer = entry.transfer;
    const Patch patch = field_->patch(transfer);
    const std::uint64_t box = patch.first - field_->patch(transfer.target).first;
    if (is_as_on_one_rank(mixed(mixed(time, transfer.target), box), digest_of(state, transfer.size, patch)))
      continue;
    problems_.push_back(when + ", other bits than on one rank came to " +
                        describe(entry, from, field_->mesh()));
    wrong_cells_.push_back({transfer.target, transfer.first, transfer.size});
  }
}

void Simulation::compare_blocks() {
  const HostView state = field_->view();
  for (int number = field_->first_block(); number < field_->end_block(); ++number) {
    const Block& block = field_->mesh().blocks()[number];
    const std::uint64_t moment = mixed(mixed(mixed(0, cycle_), field_->mesh().size()), block.key());
    if (is_as_on_one_rank(moment, digest_of(state, problem_.domain.cells(), field_->patch(number)))) continue;
    problems_.push_back("after cycle " + std::to_string(cycle_) + ", " + block.name() +
                        " has other bits than on one rank");
    wrong_cells_.push_back({number, {0, 0, 0}, problem_.domain.cells()});
  }
}

void Simulation::check_totals(const std::string& when) {
  const Totals now = totals(*field_, setting_.network);
  if (setting_.network.rank() == 0) check_conserved(totals_, now, when, problems_);
}

History history_on_one_rank(const Problem& problem) {
  Alone alone;
  History history;
  Setting setting{alone};
  setting.recorded = &history;
  Simulation simulation(problem, setting);
  if (!simulation.run_to(problem.cycles))
    throw std::logic_error("without MPI, " + simulation.problems().front());
  return history;
}

}  // namespace gamut::amr
