// How a translated kernel touches memory.
#pragma once

#include "executor/prelude/thread.h"

#define SOFTGPU_INLINE __attribute__((always_inline)) inline

namespace softgpu::kernel_code {

// A function's parameter or result.
template <u64 Size>
struct Bytes {
  u8 at[Size];
};

template <typename Value>
SOFTGPU_INLINE Value load(const u8* bytes) {
  Value value;
  __builtin_memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename Value>
SOFTGPU_INLINE void store(u8* bytes, Value value) {
  __builtin_memcpy(bytes, &value, sizeof value);
}

template <typename To, typename From>
SOFTGPU_INLINE To same_bits(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
}

[[noreturn]] __attribute__((noinline, cold)) inline void fail(Thread& thread, u32 site, Fault fault,
                                                              u64 address = 0) {
  thread.services->fail(thread, site, fault, address);
  __builtin_trap();
}

// Returns the offset in units of `Size`. A misaligned offset gives a huge number, so that one comparison
// checks both the bounds and the alignment.
template <u64 Size>
SOFTGPU_INLINE u64 in_units(u64 offset) {
  constexpr int kShift = __builtin_ctzll(Size);
  return offset >> kShift | offset << (-kShift & 63);
}

template <u64 Size>
SOFTGPU_INLINE u8* reach(Thread& thread, const Window* windows, u32 site, u64 address) {
  const Window& window = windows[site];
  const u64 index = in_units<Size>(address - window.start);
  if (__builtin_expect(index < window.count, 1)) return window.bytes + index * Size;
  return thread.services->reach(thread, site, address);
}

template <u64 Size>
SOFTGPU_INLINE u8* reach_shared(Thread& thread, u8* shared, u64 shared_size, u32 site, u64 offset) {
  if (in_units<Size>(offset) >= shared_size / Size) fail(thread, site, Fault::shared_access, offset);
  return shared + offset;
}

SOFTGPU_INLINE bool is_shared(const Thread& thread, u64 address) {
  return address - reinterpret_cast<u64>(thread.shared) < thread.shared_size;
}

SOFTGPU_INLINE bool is_local(const Thread& thread, u64 address) {
  return address - reinterpret_cast<u64>(thread.local) < thread.local_size;
}

// Checks that a called function has room for its local memory, which ends at `frame_end`.
SOFTGPU_INLINE void check_stack(Thread& thread, u32 site, const u8* frame_end) {
  if (frame_end > thread.local + thread.local_size ||
      static_cast<const u8*>(__builtin_frame_address(0)) < thread.stack_limit)
    fail(thread, site, Fault::stack_overflow);
}

template <typename Value>
SOFTGPU_INLINE Value load_atomically(const u8* bytes) {
  Value value;
  __atomic_load(reinterpret_cast<const Value*>(bytes), &value, __ATOMIC_ACQUIRE);
  return value;
}

template <typename Value>
SOFTGPU_INLINE void store_atomically(u8* bytes, Value value) {
  __atomic_store(reinterpret_cast<Value*>(bytes), &value, __ATOMIC_RELEASE);
}

// Replaces the value by `update` of it, and returns the old value. The host and other processes may use the
// same memory meanwhile.
template <typename Value, typename Update>
SOFTGPU_INLINE Value update_atomically(u8* bytes, Update update) {
  auto old = load_atomically<Value>(bytes);
  for (;;) {
    Value updated = update(old);
    if (__atomic_compare_exchange(reinterpret_cast<Value*>(bytes), &old, &updated, true, __ATOMIC_SEQ_CST,
                                  __ATOMIC_ACQUIRE))
      return old;
  }
}

}  // namespace softgpu::kernel_code
