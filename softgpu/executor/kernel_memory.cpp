#include "executor/kernel_memory.h"

#include <algorithm>

namespace softgpu::executor {
namespace {

// A thread's own memory has the same address for the kernel and for the CPU.
Range in_place(const void* start, std::size_t size) {
  return {reinterpret_cast<std::uint64_t>(start), size, static_cast<std::byte*>(const_cast<void*>(start))};
}

bool covers(const Range& range, std::uint64_t address, std::size_t size) {
  return size <= range.size && address - range.start <= range.size - size;
}

}  // namespace

std::optional<Range> KernelMemory::find(const kernel_code::Thread& thread, std::uint64_t address,
                                        std::size_t size, bool to_write) const {
  for (const Range& own :
       {in_place(thread.local, thread.local_size), in_place(thread.shared, thread.shared_size),
        in_place(parameters_.data(), to_write ? 0 : parameters_.size()),
        in_place(&grid_workspace_, sizeof grid_workspace_)}) {
    if (covers(own, address, size)) return own;
  }
  const auto after = reached_.upper_bound(address);
  if (after == reached_.begin()) return std::nullopt;
  const Reached& known = std::prev(after)->second;
  if (!covers(known.range, address, size) || (to_write && !known.is_writable)) return std::nullopt;
  return known.range;
}

std::optional<Range> KernelMemory::ask_driver(std::uint64_t address, std::size_t size, bool to_write,
                                              const std::string& who) {
  const std::optional<Range> range = device_.reach(address, size, to_write, who);
  if (range) reached_[range->start] = {*range, to_write};
  return range;
}

void KernelMemory::move_window(std::uint32_t site, std::size_t access_size, const Range& range) {
  const std::size_t skipped = std::min(-range.start % access_size, range.size);
  windows_[site] = {range.start + skipped, (range.size - skipped) / access_size,
                    reinterpret_cast<std::uint8_t*>(range.bytes + skipped)};
}

bool KernelMemory::release(std::uint64_t address) {
  reached_.erase(address);
  std::fill(windows_.begin(), windows_.end(), kernel_code::Window{});
  return device_.release(address);
}

}  // namespace softgpu::executor
