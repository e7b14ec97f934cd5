// A kernel's printf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace softgpu::executor {

// Returns the bytes at an address of the kernel.
using MemoryReader = std::function<const std::byte*(std::uint64_t address, std::size_t size)>;

std::string text_at(const MemoryReader& read, std::uint64_t address);

// The arguments lie one after another, each aligned to its size. Returns their number, as on a GPU.
int print(const MemoryReader& read, std::uint64_t format, std::uint64_t arguments);

}  // namespace softgpu::executor
