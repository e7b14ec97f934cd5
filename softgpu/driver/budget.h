#pragma once

#include <vector>

#include "driver/memory_file.h"

namespace softgpu {

// Counts how much of one device's memory this process has in use.
class Budget {
 public:
  Budget(const OwnFile& file, std::size_t capacity) : file_(file), available_(capacity) {}

  bool take(std::size_t size);
  void give_back(std::size_t size) { available_ += size; }
  // The memory stays in use, and `contents` alive, until no peer holds `id`.
  void give_back_when_unheld(std::size_t size, Id id, std::shared_ptr<void> contents = nullptr);

  std::size_t available();

 private:
  struct Lent {
    std::size_t size;
    Id id;
    std::shared_ptr<void> contents;
  };

  void collect();

  const OwnFile& file_;
  std::size_t available_;
  std::vector<Lent> lent_;
  std::size_t lent_after_collecting_ = 0;
};

}  // namespace softgpu
