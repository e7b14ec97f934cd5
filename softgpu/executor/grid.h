// Runs the threads of one launch on the calling thread of the host.
#pragma once

#include <chrono>

#include "executor/block_order.h"
#include "executor/kernel_memory.h"
#include "executor/runner_pool.h"

namespace softgpu::executor {

struct CompiledKernel {
  std::string name;
  Translation translation;
  kernel_code::Entry entry = nullptr;
};

class Grid {
 public:
  Grid(const CompiledKernel& kernel, const Launch& launch, Device& device, RunnerPool& pool);

  // Throws std::bad_alloc if there is no room for the threads' stacks.
  Outcome run();

  // The rest is for services.cpp, and is called on the runner's own fiber.

  KernelMemory& memory() { return memory_; }
  const Site& site(std::uint32_t number) const { return kernel_.translation.sites[number]; }
  // Returns a text like "the kernel scale (scale.cu:12)".
  std::string who(std::uint32_t site) const;
  // Lets other threads run until the runner's block has made it ready again.
  void suspend(Runner& runner);
  void note_busy_yield() { only_spins_ = false; }
  // These two end the kernel. The destructors of the caller's variables do not run.
  [[noreturn]] void abandon(Runner& runner, Outcome&& outcome);
  [[noreturn]] void refuse(Runner& runner, std::uint32_t site, const std::string& not_modelled);

 private:
  [[noreturn]] static void serve(void* runner);
  void run_all_blocks(Runner& runner);
  void run_threads(Runner& runner);

  std::string name_and_place(std::uint32_t site) const;
  bool prepare();
  Runner& idle_runner(Block& block);
  Block& begin_next_block();
  void prepare_shared_memory(Block& block) const;
  kernel_code::Dimensions next_block_index();
  void run_waiting_blocks();
  bool run_for_a_turn(Block& block);
  void notice_a_stall();

  const CompiledKernel& kernel_;
  const Launch& launch_;
  Device& device_;
  RunnerPool& pool_;
  KernelMemory memory_;
  BlockOrder order_;
  const unsigned threads_in_a_block_;
  std::size_t local_bytes_;
  std::vector<std::uint64_t> variables_;
  kernel_code::Thread common_{};  // This holds what all threads have in common.

  Context scheduler_;
  RunnerPool::Runners runners_;
  std::size_t runners_in_use_ = 0;
  std::vector<Runner*> idle_runners_;
  std::deque<Block> blocks_;
  std::vector<Block*> idle_blocks_;
  std::optional<Outcome> early_end_;

  bool has_progressed_ = true;
  bool only_spins_ = true;
  std::chrono::steady_clock::time_point last_progress_;
};

}  // namespace softgpu::executor
