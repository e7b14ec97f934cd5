// Keeps track of which threads of one block wait for what. A thread runs until it waits or finishes.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "executor/fiber.h"
#include "executor/prelude/thread.h"

namespace softgpu::executor {

class Block;
class Grid;

constexpr unsigned kWarpSize = 32;

// A fiber, and the thread of a kernel that it runs now. A runner whose thread finishes takes the next one.
struct Runner : kernel_code::Thread {
  struct WarpRequest {
    kernel_code::WarpOperation operation;
    std::uint32_t mask;
    std::uint64_t value;
    std::uint32_t source_lane;
  };

  Runner(Fiber::Function function, std::size_t local_bytes) : Thread{}, fiber(function, this, local_bytes) {}

  Fiber fiber;
  Grid* grid = nullptr;
  Block* block = nullptr;
  unsigned number = 0;     // This numbers the thread within its block.
  std::uint32_t site = 0;  // The thread waits at this site.
  WarpRequest request{};
  std::uint64_t warp_result = 0;
  kernel_code::BarrierCounts barrier_counts{};
};

class Block {
 public:
  static constexpr unsigned kBarriers = 16;

  explicit Block(std::size_t shared_bytes) : shared_(shared_bytes / sizeof(Line) + 1) {}

  void begin(kernel_code::Dimensions index, unsigned threads, bool is_backwards);

  kernel_code::Dimensions index() const { return index_; }
  std::uint8_t* shared_memory() { return shared_.front().bytes.data(); }

  bool has_unstarted_threads() const { return unstarted_ != 0; }
  bool has_ready_threads() const { return !ready_.empty(); }
  bool has_polling_threads() const { return !polling_.empty(); }
  bool is_finished() const { return unfinished_ == 0; }

  // Returns the number of the next thread.
  unsigned start_thread();
  void finish_thread(const Runner& runner);
  // Returns null if no thread is ready.
  Runner* take_ready();

  // Each of these three makes the runner ready again when its wait is over, which may be at once.
  void wait_for_warp(Runner& runner);
  void wait_at_barrier(Runner& runner, unsigned barrier, unsigned count, bool predicate, bool waits);
  void wait_a_turn(Runner& runner) { polling_.push_back(&runner); }

  void wake_polling_threads();
  // Answers the lanes that ask which lanes are active. Returns false if none asks.
  bool tell_active_lanes();
  // Returns a thread that waits for its warp or at a barrier.
  const Runner& some_waiting_thread() const;

 private:
  struct alignas(128) Line {
    std::array<std::uint8_t, 128> bytes;
  };
  // Each mask has a bit for each lane.
  struct Warp {
    std::uint32_t unfinished = 0;
    std::uint32_t waiting = 0;
    std::uint32_t asking_for_active = 0;
    std::array<Runner*, kWarpSize> lanes{};
  };
  struct Barrier {
    kernel_code::BarrierCounts counts{};
    unsigned expected = 0;  // Zero stands for all unfinished threads.
    std::vector<Runner*> waiting;
  };

  void complete_if_met(Warp& warp, Runner::WarpRequest request);
  void complete_if_met(Barrier& barrier);

  std::vector<Line> shared_;
  kernel_code::Dimensions index_{};
  unsigned threads_ = 0;
  unsigned unstarted_ = 0;
  unsigned unfinished_ = 0;
  bool is_backwards_ = false;
  std::vector<Warp> warps_;
  std::array<Barrier, kBarriers> barriers_;
  unsigned barriers_in_use_ = 0;
  std::deque<Runner*> ready_;
  std::vector<Runner*> polling_;
};

}  // namespace softgpu::executor
