#include "executor/grid.h"

#include <cstring>

#include "executor/services.h"

namespace softgpu::executor {
namespace {

using kernel_code::Dimensions;

std::uint64_t product(const Extent& extent) {
  return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

Dimensions dimensions(const Extent& extent) {
  return {extent[0], extent[1], extent[2]};
}

Dimensions coordinates(std::uint64_t number, const Extent& extent) {
  if (number < extent[0]) return {static_cast<unsigned>(number), 0, 0};
  const auto row = static_cast<unsigned>(number / extent[0]);
  return {static_cast<unsigned>(number % extent[0]), row % extent[1], row / extent[1]};
}

// Clang's frames are not nvcc's, so recursion gets much more room than the context's limit.
std::size_t local_bytes_for(const Translation& translation, const Launch& launch) {
  constexpr std::size_t kRoomForRecursion = 16;
  constexpr std::size_t kStep = std::size_t{128} << 10;
  return aligned(translation.needs.local_bytes + kRoomForRecursion * launch.stack_bytes + 1, kStep);
}

}  // namespace

Grid::Grid(const CompiledKernel& kernel, const Launch& launch, Device& device, RunnerPool& pool)
    : kernel_(kernel),
      launch_(launch),
      device_(device),
      pool_(pool),
      memory_(kernel.translation.sites, launch.parameters, device),
      order_(product(launch.grid), launch.resident_blocks, launch.seed, kernel.translation.needs.can_wait),
      threads_in_a_block_(static_cast<unsigned>(product(launch.block))),
      local_bytes_(local_bytes_for(kernel.translation, launch)) {}

std::string Grid::name_and_place(std::uint32_t site) const {
  const std::string& place = this->site(site).place;
  return kernel_.name + (place.empty() ? "" : " (" + place + ")");
}

std::string Grid::who(std::uint32_t site) const {
  return "the kernel " + name_and_place(site);
}

bool Grid::prepare() {
  for (const Variable* variable : kernel_.translation.variables) {
    if (variables_.emplace_back(device_.address_of(*variable)) == 0) return false;
  }
  common_.block_size = dimensions(launch_.block);
  common_.grid_size = dimensions(launch_.grid);
  common_.services = &kServices;
  common_.windows = memory_.windows();
  common_.parameters = reinterpret_cast<const std::uint8_t*>(launch_.parameters.data());
  common_.variables = variables_.data();
  common_.grid_workspace = launch_.is_cooperative ? memory_.grid_workspace() : 0;
  common_.dynamic_shared_size = launch_.dynamic_shared_bytes;
  common_.shared_size = launch_.dynamic_shared_bytes != 0
                            ? kernel_.translation.dynamic_shared_offset + launch_.dynamic_shared_bytes
                            : kernel_.translation.static_shared_end;
  runners_ = pool_.take(local_bytes_);
  if (!runners_.empty()) local_bytes_ = runners_.back()->fiber.local_bytes();
  return true;
}

Outcome Grid::run() {
  if (!prepare())
    return {Outcome::Kind::not_modelled, "its variables could not be placed on the device", kernel_.name};
  if (kernel_.translation.needs.can_wait) {
    run_waiting_blocks();
  } else {
    scheduler_.switch_to(idle_runner(blocks_.emplace_back(common_.shared_size)).fiber);
  }
  // After an early end, the runners are still in the middle of their threads.
  if (early_end_) return *early_end_;
  pool_.give_back(std::move(runners_));
  return {};
}

Runner& Grid::idle_runner(Block& block) {
  if (idle_runners_.empty()) {
    if (runners_in_use_ == runners_.size()) runners_.push_back(std::make_unique<Runner>(serve, local_bytes_));
    Runner& runner = *idle_runners_.emplace_back(runners_[runners_in_use_++].get());
    static_cast<kernel_code::Thread&>(runner) = common_;
    runner.local = runner.fiber.local_memory();
    runner.local_size = runner.fiber.local_bytes();
    runner.stack_limit = runner.fiber.stack_limit();
    runner.grid = this;
  }
  Runner& runner = *idle_runners_.back();
  idle_runners_.pop_back();
  runner.block = &block;
  runner.block_index = block.index();
  runner.shared = block.shared_memory();
  return runner;
}

// A runner serves many launches. Each of the two calls returns only when the runner is given new work.
void Grid::serve(void* runner) {
  for (Runner& self = *static_cast<Runner*>(runner);;) {
    if (self.grid->kernel_.translation.needs.can_wait) {
      self.grid->run_threads(self);
    } else {
      self.grid->run_all_blocks(self);
    }
  }
}

Dimensions Grid::next_block_index() {
  return coordinates(order_.next(), launch_.grid);
}

// A GPU leaves the bytes of an earlier block in shared memory.
void Grid::prepare_shared_memory(Block& block) const {
  constexpr int kJunkByte = 0xa5;
  std::memset(block.shared_memory(), kJunkByte, common_.shared_size);
  if (const auto reserved = kernel_.translation.reserved_shared_offset)
    std::memset(block.shared_memory() + *reserved, 0, kReservedSharedBytes);
}

void Grid::run_all_blocks(Runner& runner) {
  while (order_.has_next()) {
    runner.block_index = next_block_index();
    runner.is_backwards = order_.is_backwards();
    prepare_shared_memory(*runner.block);
    kernel_.entry(runner);
  }
  runner.fiber.switch_to(scheduler_);
}

void Grid::run_threads(Runner& runner) {
  Block& block = *runner.block;
  do {
    runner.number = block.start_thread();
    runner.index = coordinates(runner.number, launch_.block);
    runner.last_poll = 0;
    runner.polls = 0;
    kernel_.entry(runner);
    block.finish_thread(runner);
    has_progressed_ = true;
  } while (block.has_unstarted_threads() && !block.has_ready_threads());
  idle_runners_.push_back(&runner);
  suspend(runner);
}

void Grid::suspend(Runner& runner) {
  Runner* next = runner.block->take_ready();
  if (next == nullptr) {
    runner.fiber.switch_to(scheduler_);
  } else if (next != &runner) {
    runner.fiber.switch_to(next->fiber);
  }
}

void Grid::abandon(Runner& runner, Outcome&& outcome) {
  early_end_ = std::move(outcome);
  runner.fiber.switch_to(scheduler_);
  std::abort();
}

void Grid::refuse(Runner& runner, std::uint32_t site, const std::string& not_modelled) {
  abandon(runner, {Outcome::Kind::not_modelled, "it uses " + not_modelled, name_and_place(site)});
}

Block& Grid::begin_next_block() {
  if (idle_blocks_.empty()) idle_blocks_.push_back(&blocks_.emplace_back(common_.shared_size));
  Block& block = *idle_blocks_.back();
  idle_blocks_.pop_back();
  const Dimensions index = next_block_index();
  block.begin(index, threads_in_a_block_, order_.is_backwards());
  prepare_shared_memory(block);
  return block;
}

// A block runs to its end unless it polls. So only blocks that wait for other blocks are in memory together.
void Grid::run_waiting_blocks() {
  std::deque<Block*> polling;
  while (!early_end_ && (order_.has_next() || !polling.empty())) {
    if (order_.has_next() && polling.size() < launch_.resident_blocks)
      polling.push_front(&begin_next_block());
    Block* block = polling.front();
    polling.pop_front();
    if (run_for_a_turn(*block)) {
      idle_blocks_.push_back(block);
    } else {
      polling.push_back(block);
      notice_a_stall();
    }
  }
}

// Returns false if the block has threads left that poll.
bool Grid::run_for_a_turn(Block& block) {
  constexpr int kPollingRounds = 3;
  for (int rounds = 0; !early_end_ && !block.is_finished();) {
    if (Runner* ready = block.take_ready()) {
      scheduler_.switch_to(ready->fiber);
    } else if (block.has_unstarted_threads()) {
      scheduler_.switch_to(idle_runner(block).fiber);
    } else if (block.has_polling_threads()) {
      block.wake_polling_threads();
      if (++rounds < kPollingRounds) continue;
      block.tell_active_lanes();
      return false;
    } else if (!block.tell_active_lanes()) {
      early_end_ = {Outcome::Kind::failed,
                    "deadlock: a thread of " + who(block.some_waiting_thread().site) +
                        " waits for other threads of its block, which all wait elsewhere"};
    }
  }
  return true;
}

void Grid::notice_a_stall() {
  constexpr std::chrono::milliseconds kPatience{100};
  const auto now = std::chrono::steady_clock::now();
  if (!std::exchange(has_progressed_, false)) {
    if (now - last_progress_ < kPatience) return;
    device_.stalled(only_spins_);
  }
  last_progress_ = now;
  only_spins_ = true;
}

}  // namespace softgpu::executor
