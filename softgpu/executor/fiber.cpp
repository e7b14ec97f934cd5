// swapcontext makes a system call at each switch. So it only starts a fiber, and _longjmp does all other
// switches. The fortified _longjmp would refuse to change stacks.
#undef _FORTIFY_SOURCE

#include "executor/fiber.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <new>

namespace softgpu::executor {
namespace {

// makecontext cannot pass a pointer to the function that it starts.
thread_local Fiber* beginning = nullptr;
thread_local Context* creator = nullptr;

}  // namespace

void Context::switch_to(Context& other) {
  if (_setjmp(place_) == 0) _longjmp(other.place_, 1);
}

void Fiber::begin() {
  Fiber& self = *beginning;
  self.switch_to(*creator);
  self.function_(self.argument_);
}

Fiber::Fiber(Function function, void* argument, std::size_t local_bytes)
    : function_(function),
      argument_(argument),
      local_bytes_(local_bytes),
      mapping_(
          static_cast<std::uint8_t*>(mmap(nullptr, kStackBytes + local_bytes, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0))) {
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  mprotect(mapping_, static_cast<std::size_t>(sysconf(_SC_PAGESIZE)), PROT_NONE);

  // If all stacks began at the same place in a page, they would compete for the same lines of the cache.
  constexpr std::size_t kCacheLine = 64;
  const std::size_t stagger = reinterpret_cast<std::uintptr_t>(mapping_) / kStackBytes % 47 * kCacheLine;
  ucontext_t start{};
  getcontext(&start);
  start.uc_stack.ss_sp = mapping_;
  start.uc_stack.ss_size = kStackBytes - stagger;
  makecontext(&start, begin, 0);
  Context here;
  beginning = this;
  creator = &here;
  if (_setjmp(here.place_) == 0) setcontext(&start);
  creator = nullptr;
}

Fiber::~Fiber() {
  munmap(mapping_, kStackBytes + local_bytes_);
}

}  // namespace softgpu::executor
