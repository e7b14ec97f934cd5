// The seeded order in which the blocks of a grid start. It needs no table, whatever the size of the grid.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>

namespace softgpu::executor {

// The grid is cut into waves of as many blocks as the device holds at once. Each wave starts at a random
// block and goes round in a random direction, which keeps memory accesses close together.
class BlockOrder {
 public:
  // A block may wait for an earlier one, as in CUB's scans. If blocks can wait, the waves stay in order.
  BlockOrder(std::uint64_t blocks, std::uint64_t wave_size, std::uint64_t seed, bool blocks_can_wait)
      : random_(static_cast<std::uint32_t>(seed >> 32 ^ seed)),
        blocks_(blocks),
        wave_size_(wave_size),
        left_(blocks),
        has_reversed_waves_(!blocks_can_wait && toss()) {}

  bool has_next() const { return left_ != 0; }
  // Says whether the wave of the last block goes downwards. The block's threads go the same way.
  bool is_backwards() const { return is_backwards_; }

  std::uint64_t next() {
    if (left_in_wave_ == 0) begin_wave();
    --left_;
    --left_in_wave_;
    if (is_backwards_) {
      position_ = (position_ == 0 ? size_ : position_) - 1;
    } else {
      position_ = position_ + 1 == size_ ? 0 : position_ + 1;
    }
    return first_ + position_;
  }

 private:
  bool toss() { return std::bernoulli_distribution()(random_); }

  void begin_wave() {
    left_in_wave_ = size_ = std::min(wave_size_, left_);
    first_ = has_reversed_waves_ ? left_ - size_ : blocks_ - left_;
    position_ = random_() % size_;
    is_backwards_ = toss();
  }

  std::minstd_rand random_;
  std::uint64_t blocks_;
  std::uint64_t wave_size_;
  std::uint64_t left_;
  bool has_reversed_waves_;
  std::uint64_t first_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t left_in_wave_ = 0;
  std::uint64_t position_ = 0;
  bool is_backwards_ = false;
};

}  // namespace softgpu::executor
