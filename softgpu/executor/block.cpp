#include "executor/block.h"

#include <algorithm>
#include <stdexcept>

namespace softgpu::executor {
namespace {

using kernel_code::WarpOperation;

// CUDA does not define what a shuffle reads from a lane that takes no part.
constexpr std::uint32_t kJunk = 0xa5a5a5a5;

std::uint32_t bit_of(unsigned lane) {
  return std::uint32_t{1} << lane;
}

template <typename Visit>
void for_each_lane(std::uint32_t mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(__builtin_ctz(mask)));
}

template <typename Predicate>
std::uint32_t lanes_where(std::uint32_t mask, Predicate holds) {
  std::uint32_t found = 0;
  for_each_lane(mask, [&](unsigned lane) { found |= holds(lane) ? bit_of(lane) : 0; });
  return found;
}

}  // namespace

void Block::begin(kernel_code::Dimensions index, unsigned threads, bool is_backwards) {
  index_ = index;
  threads_ = unstarted_ = unfinished_ = threads;
  is_backwards_ = is_backwards;
  warps_.resize((threads + kWarpSize - 1) / kWarpSize);
  for (Warp& warp : warps_) warp.unfinished = ~0U;
  if (threads % kWarpSize != 0) warps_.back().unfinished = bit_of(threads % kWarpSize) - 1;
  for (; barriers_in_use_ > 0; --barriers_in_use_) barriers_[barriers_in_use_ - 1].counts = {};
}

unsigned Block::start_thread() {
  --unstarted_;
  return is_backwards_ ? unstarted_ : threads_ - 1 - unstarted_;
}

// As on a GPU, nobody waits for a thread that has finished.
void Block::finish_thread(const Runner& runner) {
  --unfinished_;
  Warp& warp = warps_[runner.number / kWarpSize];
  warp.unfinished &= ~bit_of(runner.number % kWarpSize);
  for_each_lane(warp.waiting, [&](unsigned lane) {
    if ((warp.waiting & bit_of(lane)) != 0) complete_if_met(warp, warp.lanes[lane]->request);
  });
  for (unsigned barrier = 0; barrier < barriers_in_use_; ++barrier) complete_if_met(barriers_[barrier]);
}

Runner* Block::take_ready() {
  if (ready_.empty()) return nullptr;
  Runner* runner = ready_.front();
  ready_.pop_front();
  return runner;
}

void Block::wait_for_warp(Runner& runner) {
  Warp& warp = warps_[runner.number / kWarpSize];
  const unsigned lane = runner.number % kWarpSize;
  warp.lanes[lane] = &runner;
  if (runner.request.operation == WarpOperation::find_active) {
    warp.asking_for_active |= bit_of(lane);
    return;
  }
  runner.request.mask |= bit_of(lane);
  warp.waiting |= bit_of(lane);
  complete_if_met(warp, runner.request);
}

void Block::complete_if_met(Warp& warp, Runner::WarpRequest request) {
  const std::uint32_t members = request.mask & warp.unfinished;
  if ((members & ~warp.waiting) != 0) return;
  const auto request_of = [&](unsigned lane) -> const Runner::WarpRequest& {
    return warp.lanes[lane]->request;
  };
  const auto asks_the_same = [&](unsigned lane) {
    return request_of(lane).operation == request.operation &&
           (request_of(lane).mask & warp.unfinished) == members;
  };
  if (lanes_where(members, asks_the_same) != members) return;

  const std::uint64_t votes =
      lanes_where(members, [&](unsigned lane) { return request_of(lane).value != 0; });
  for_each_lane(members, [&](unsigned lane) {
    Runner& runner = *warp.lanes[lane];
    const unsigned source = runner.request.source_lane;
    const auto is_equal = [&](unsigned other) { return request_of(other).value == runner.request.value; };
    if (request.operation == WarpOperation::shuffle) {
      runner.warp_result = (members & bit_of(source)) != 0 ? request_of(source).value : kJunk;
    } else {
      const bool matches = request.operation == WarpOperation::match;
      runner.warp_result =
          std::uint64_t{members} << kWarpSize | (matches ? lanes_where(members, is_equal) : votes);
    }
    ready_.push_back(&runner);
  });
  warp.waiting &= ~members;
}

// The lanes at the earliest site go first, because the others may be waiting where the paths join again.
bool Block::tell_active_lanes() {
  bool told = false;
  for (Warp& warp : warps_) {
    std::uint32_t earliest = UINT32_MAX;
    for_each_lane(warp.asking_for_active,
                  [&](unsigned lane) { earliest = std::min(earliest, warp.lanes[lane]->site); });
    const std::uint32_t active = lanes_where(
        warp.asking_for_active, [&](unsigned lane) { return warp.lanes[lane]->site == earliest; });
    for_each_lane(active, [&](unsigned lane) {
      warp.lanes[lane]->warp_result = active;
      ready_.push_back(warp.lanes[lane]);
    });
    warp.asking_for_active &= ~active;
    told = told || active != 0;
  }
  return told;
}

void Block::wait_at_barrier(Runner& runner, unsigned barrier, unsigned count, bool predicate, bool waits) {
  Barrier& chosen = barriers_[barrier];
  barriers_in_use_ = std::max(barriers_in_use_, barrier + 1);
  chosen.expected = count;
  ++chosen.counts.arrived;
  if (predicate) ++chosen.counts.true_predicates;
  if (waits) {
    chosen.waiting.push_back(&runner);
  } else {
    ready_.push_front(&runner);
  }
  complete_if_met(chosen);
}

void Block::complete_if_met(Barrier& barrier) {
  if (barrier.counts.arrived < (barrier.expected != 0 ? std::min(barrier.expected, threads_) : unfinished_))
    return;
  for (Runner* runner : barrier.waiting) {
    runner->barrier_counts = barrier.counts;
    ready_.push_back(runner);
  }
  barrier.waiting.clear();
  barrier.counts = {};
}

void Block::wake_polling_threads() {
  ready_.insert(ready_.end(), polling_.begin(), polling_.end());
  polling_.clear();
}

const Runner& Block::some_waiting_thread() const {
  for (const Warp& warp : warps_) {
    if (warp.waiting != 0) return *warp.lanes[static_cast<std::size_t>(__builtin_ctz(warp.waiting))];
  }
  for (const Barrier& barrier : barriers_) {
    if (!barrier.waiting.empty()) return *barrier.waiting.front();
  }
  throw std::logic_error("no thread of the block waits");
}

}  // namespace softgpu::executor
