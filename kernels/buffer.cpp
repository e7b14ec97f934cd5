#include "kernels/buffer.h"

#include <cstdlib>
#include <stdexcept>

#include "kernels/gpu.h"
#include "kernels/launch.h"
#include "kernels/mismatch.h"

namespace gamut {
namespace {

std::uint8_t* allocate(Memory memory, std::size_t size) {
  void* pointer = memory == Memory::host ? std::malloc(size) : gpu().allocate(memory, size);
  if (pointer == nullptr) throw std::bad_alloc();
  return static_cast<std::uint8_t*>(pointer);
}

}  // namespace

void Buffer::Free::operator()(std::uint8_t* pointer) const {
  if (memory == Memory::host) {
    std::free(pointer);
  } else {
    gpu().deallocate(memory, pointer, size);
  }
}

Buffer::Buffer(Memory memory, std::size_t capacity)
    : allocation_(allocate(memory, capacity + 2 * kGuardSize), Free{memory, capacity + 2 * kGuardSize}),
      capacity_(capacity),
      message_{allocation_.get() + kGuardSize, capacity} {}

void Buffer::frame(std::size_t size, std::size_t offset) {
  if (size > capacity_ || offset > capacity_ - size)
    throw std::out_of_range("the message does not fit its buffer");
  message_ = {allocation_.get() + kGuardSize + offset, size};
  guard_.reset();
}

void Buffer::fill(const Pattern& pattern) {
  guard_ = pattern.guard();
  launch(Fill{*guard_}, front_guard(), memory());
  launch(Fill{pattern}, message_, memory());
  launch(Fill{*guard_}, back_guard(), memory());
}

std::optional<std::string> Buffer::mismatch(const Pattern& expected) const {
  if (!guard_) throw std::logic_error("a buffer was checked before it was filled or poisoned");
  std::optional<std::string> problems = find_mismatch(message_, memory(), expected);
  const auto check_guard = [&](Span guard, const char* side) {
    const WrongBytes wrong = launch(Check{*guard_}, guard, memory());
    if (wrong.count == 0) return;
    const auto offset = guard.data + wrong.first - message_.data;
    problems = (problems ? *problems + "; " : "") + std::to_string(wrong.count) + " bytes written " + side +
               " of the " + std::to_string(message_.size) + "-byte message, first at offset " +
               std::to_string(offset);
  };
  check_guard(front_guard(), "before the start");
  check_guard(back_guard(), "past the end");
  return problems;
}

}  // namespace gamut
