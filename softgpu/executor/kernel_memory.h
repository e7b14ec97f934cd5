// The memory that one launch may touch.
#pragma once

#include "executor/prelude/thread.h"
#include "executor/translation.h"

namespace softgpu::executor {

class KernelMemory {
 public:
  KernelMemory(const std::vector<Site>& sites, const std::vector<std::byte>& parameters, Device& device)
      : parameters_(parameters), device_(device), windows_(sites.size()) {}

  kernel_code::Window* windows() { return windows_.data(); }
  std::uint64_t grid_workspace() const { return reinterpret_cast<std::uint64_t>(&grid_workspace_); }

  // Looks among the thread's own memory and the allocations that the launch has already touched.
  std::optional<Range> find(const kernel_code::Thread& thread, std::uint64_t address, std::size_t size,
                            bool to_write) const;
  // The driver reports a bad access, and the result is then empty.
  std::optional<Range> ask_driver(std::uint64_t address, std::size_t size, bool to_write,
                                  const std::string& who);
  void move_window(std::uint32_t site, std::size_t access_size, const Range& range);

  std::uint64_t allocate(std::size_t size) { return device_.allocate(size); }
  bool release(std::uint64_t address);

 private:
  struct Reached {
    Range range;
    bool is_writable;
  };

  const std::vector<std::byte>& parameters_;
  Device& device_;
  std::vector<kernel_code::Window> windows_;
  std::map<std::uint64_t, Reached> reached_;
  std::uint64_t grid_workspace_ = 0;
};

}  // namespace softgpu::executor
