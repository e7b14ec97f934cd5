// What a translated kernel knows of the executor. The files of this folder are put in front of each kernel's
// C++ source. They include no system header, so that a kernel compiles quickly.
#pragma once

namespace softgpu::kernel_code {

using u8 = __UINT8_TYPE__;
using u16 = __UINT16_TYPE__;
using u32 = __UINT32_TYPE__;
using u64 = __UINT64_TYPE__;
using s8 = __INT8_TYPE__;
using s16 = __INT16_TYPE__;
using s32 = __INT32_TYPE__;
using s64 = __INT64_TYPE__;
using f32 = float;
using f64 = double;

// Pointers to device functions lie above this address, where no process has memory.
constexpr u64 kFunctionPointers = u64{0x50f7} << 48;

// A site is an instruction that may call the executor. Each site that touches memory has a window, which
// remembers the allocation that the site touched last.
struct Window {
  u64 start;
  u64 count;  // This counts accesses of the site's size.
  u8* bytes;
};

enum class Fault { not_modelled, shared_access, stack_overflow, trap, function_pointer };
enum class WarpOperation { shuffle, ballot, match, find_active };
enum class Rounding { nearest, to_zero, down, up };
enum class Library { print, fail_assertion, allocate, release, clock };

struct BarrierCounts {
  u32 arrived;
  u32 true_predicates;
};

struct Thread;

struct Services {
  // Moves the site's window to the address, and returns the bytes there. A bad address ends the kernel.
  u8* (*reach)(Thread& thread, u32 site, u64 address);
  // It ends the kernel.
  void (*fail)(Thread& thread, u32 site, Fault fault, u64 address);
  // A ballot returns its votes in the low half of the result, and the lanes that voted in the high half.
  u64 (*meet_warp)(Thread& thread, u32 site, WarpOperation operation, u32 mask, u64 value, u32 source_lane);
  // A count of 0 stands for all threads of the block.
  BarrierCounts (*meet_block)(Thread& thread, u32 site, u32 barrier, u32 count, bool predicate, bool waits);
  void (*yield)(Thread& thread, bool is_spinning);
  u64 (*call)(Thread& thread, u32 site, Library function, u64 first, u64 second, u64 third, u64 fourth);
  void (*set_rounding)(Rounding rounding);
};

struct Dimensions {
  u32 x, y, z;
};

struct Thread {
  Dimensions index;
  Dimensions block_size;
  Dimensions block_index;
  Dimensions grid_size;

  const Services* services;
  Window* windows;
  const u8* parameters;
  const u64* variables;  // These are the addresses of the variables that the kernel uses.
  u64 grid_workspace;    // A cooperative launch keeps its barrier there.

  u8* shared;
  u64 shared_size;
  u64 dynamic_shared_size;
  u8* local;
  u64 local_size;
  const u8* stack_limit;

  u64 last_poll;
  u32 polls;
  bool carry;
  bool is_backwards;  // The block's last thread runs first.
};

// A kernel whose threads never wait runs a whole block in one call. Any other kernel runs one thread.
using Entry = void (*)(Thread& thread);

}  // namespace softgpu::kernel_code
