#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kernels/kernels.h"
#include "kernels/memory.h"

namespace gamut {

// One allocation of any kind of memory, holding one message between two guard zones. Every call returns
// when the device has finished.
class Buffer {
 public:
  static constexpr std::size_t kGuardSize = 256;

  // The message starts out as all of `capacity`, aligned as the allocator aligns.
  Buffer(Memory memory, std::size_t capacity);

  // Moves the message, and its guards with it, within the capacity.
  void frame(std::size_t size, std::size_t offset = 0);

  // Call this before sending.
  void fill(const Pattern& pattern);
  // Call this before receiving. It leaves no byte that could pass for `expected`.
  void poison(const Pattern& expected) { fill(expected.inverted()); }

  // Says what is wrong with the message or its guards, if anything.
  std::optional<std::string> mismatch(const Pattern& expected) const;

  std::uint8_t* data() const { return message_.data; }
  std::size_t size() const { return message_.size; }
  int count() const { return static_cast<int>(message_.size); }
  std::size_t capacity() const { return capacity_; }
  Memory memory() const { return allocation_.get_deleter().memory; }
  // This is the pointer that the allocator returned, in front of the first guard.
  void* allocation() const { return allocation_.get(); }
  std::size_t allocation_size() const { return allocation_.get_deleter().size; }

 private:
  struct Free {
    Memory memory;
    std::size_t size;
    void operator()(std::uint8_t* pointer) const;
  };

  Span front_guard() const { return {message_.data - kGuardSize, kGuardSize}; }
  Span back_guard() const { return {message_.data + message_.size, kGuardSize}; }

  std::unique_ptr<std::uint8_t, Free> allocation_;
  std::size_t capacity_;
  Span message_;
  std::optional<Pattern> guard_;  // It is empty from frame() until the next fill().
};

}  // namespace gamut
