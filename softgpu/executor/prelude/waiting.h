// How the threads of a translated kernel wait for each other.
#pragma once

#include "executor/prelude/memory.h"

namespace softgpu::kernel_code {

SOFTGPU_INLINE u32 thread_number(const Thread& thread) {
  return (thread.index.z * thread.block_size.y + thread.index.y) * thread.block_size.x + thread.index.x;
}

SOFTGPU_INLINE u32 lane(const Thread& thread) {
  return thread_number(thread) % 32;
}

// Follows each instruction that can be part of a loop that waits. Other threads get a turn now and then.
SOFTGPU_INLINE void count_poll(Thread& thread) {
  constexpr u32 kPollsInATurn = 1024;
  if (++thread.polls % kPollsInATurn == 0) thread.services->yield(thread, false);
}

// A thread that reads the same value at the same place twice in a row is spinning, and gives way at once.
SOFTGPU_INLINE void poll(Thread& thread, u32 site, const u8* bytes, u64 value) {
  constexpr u64 kSpread = 0x9e3779b97f4a7c15;
  const u64 seen = ((value + site) * kSpread + reinterpret_cast<u64>(bytes)) * kSpread + site;
  if (seen == thread.last_poll) {
    thread.services->yield(thread, true);
    return;
  }
  thread.last_poll = seen;
  count_poll(thread);
}

enum class Shuffle { up, down, bfly, idx };

struct Shuffled {
  u32 value;
  bool is_in_range;
};

// `bounds` holds the last or first lane in its lowest five bits, and the mask of a segment from bit 8 on.
inline Shuffled shuffle(Thread& thread, u32 site, Shuffle kind, u32 value, u32 distance, u32 bounds,
                        u32 mask) {
  const auto own = static_cast<s32>(lane(thread));
  const auto step = static_cast<s32>(distance & 31);
  const auto segment = static_cast<s32>(bounds >> 8 & 31);
  const s32 limit = (own & segment) | (static_cast<s32>(bounds & 31) & ~segment);
  s32 source = (own & segment) | (step & ~segment);
  if (kind == Shuffle::up) source = own - step;
  if (kind == Shuffle::down) source = own + step;
  if (kind == Shuffle::bfly) source = own ^ step;
  const bool is_in_range = kind == Shuffle::up ? source >= limit : source <= limit;
  const u64 result = thread.services->meet_warp(thread, site, WarpOperation::shuffle, mask, value,
                                                static_cast<u32>(is_in_range ? source : own));
  return {static_cast<u32>(result), is_in_range};
}

struct Ballot {
  u32 votes;
  u32 voters;
};

inline Ballot ballot(Thread& thread, u32 site, bool vote, u32 mask) {
  const u64 result = thread.services->meet_warp(thread, site, WarpOperation::ballot, mask, vote ? 1 : 0, 0);
  return {static_cast<u32>(result), static_cast<u32>(result >> 32)};
}

// The votes are the lanes that have the same value as this one.
inline Ballot match(Thread& thread, u32 site, u64 value, u32 mask) {
  const u64 result = thread.services->meet_warp(thread, site, WarpOperation::match, mask, value, 0);
  return {static_cast<u32>(result), static_cast<u32>(result >> 32)};
}

inline u32 active_lanes(Thread& thread, u32 site) {
  return static_cast<u32>(thread.services->meet_warp(thread, site, WarpOperation::find_active, 0, 0, 0));
}

template <typename Value, typename Combine>
Value reduce_warp(Thread& thread, u32 site, Value own, u32 mask, Combine combine) {
  Value result{};
  bool is_first = true;
  for (u32 left = ballot(thread, site, true, mask).voters; left != 0; left &= left - 1) {
    const auto other = static_cast<Value>(thread.services->meet_warp(thread, site, WarpOperation::shuffle,
                                                                     mask, static_cast<u64>(own),
                                                                     static_cast<u32>(__builtin_ctz(left))));
    result = is_first ? other : combine(result, other);
    is_first = false;
  }
  return result;
}

// Runs the threads of a block one after another. It serves kernels in which no thread waits.
template <Entry RunThread>
SOFTGPU_INLINE void run_block(Thread& thread) {
  const Dimensions size = thread.block_size;
  const u32 step = thread.is_backwards ? ~0U : 1;
  const Dimensions first =
      thread.is_backwards ? Dimensions{size.x - 1, size.y - 1, size.z - 1} : Dimensions{};
  for (u32 z = first.z; z < size.z; z += step) {
    for (u32 y = first.y; y < size.y; y += step) {
      for (u32 x = first.x; x < size.x; x += step) {
        thread.index = {x, y, z};
        RunThread(thread);
      }
    }
  }
}

}  // namespace softgpu::kernel_code
