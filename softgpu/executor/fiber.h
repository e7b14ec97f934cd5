// A stack on which a thread of a kernel runs, and can be set aside while it waits.
#pragma once

#include <csetjmp>
#include <cstddef>
#include <cstdint>

namespace softgpu::executor {

// The place at which some code has been set aside.
class Context {
 public:
  // Continues at `other`, and returns when something continues here.
  void switch_to(Context& other);

 private:
  friend class Fiber;

  std::jmp_buf place_{};
};

class Fiber : public Context {
 public:
  using Function = void (*)(void* argument);

  // The first switch to the fiber calls `function`, which must not return. Throws std::bad_alloc.
  Fiber(Function function, void* argument, std::size_t local_bytes);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // The thread's local memory lies apart from the stack, so that a bad index cannot damage the executor.
  std::uint8_t* local_memory() const { return mapping_ + kStackBytes; }
  std::size_t local_bytes() const { return local_bytes_; }
  // What is left of the stack below this address is for the executor and the driver.
  const std::uint8_t* stack_limit() const { return mapping_ + kStackBytes / 4; }

 private:
  // Only the pages that a thread touches use memory.
  static constexpr std::size_t kStackBytes = std::size_t{1} << 20;

  static void begin();

  Function function_;
  void* argument_;
  std::size_t local_bytes_;
  std::uint8_t* mapping_;
};

}  // namespace softgpu::executor
