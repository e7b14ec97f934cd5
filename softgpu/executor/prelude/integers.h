// The integer instructions that are more than one operator of C++.
#pragma once

#include "executor/prelude/memory.h"

namespace softgpu::kernel_code {

__extension__ using s128 = __int128;
__extension__ using u128 = unsigned __int128;

template <typename Integer>
constexpr bool kIsSigned = static_cast<Integer>(-1) < Integer{1};
template <typename Integer>
constexpr u32 kBits = 8 * sizeof(Integer);
template <typename Integer>
constexpr u64 kAllBits = ~u64{0} >> (64 - kBits<Integer>);
template <typename Integer>
constexpr auto kHighest = static_cast<Integer>(kAllBits<Integer> >> (kIsSigned<Integer> ? 1 : 0));
template <typename Integer>
constexpr auto kLowest = static_cast<Integer>(~kHighest<Integer>);

template <typename Integer>
SOFTGPU_INLINE Integer saturate(s128 value) {
  if (value < kLowest<Integer>) return kLowest<Integer>;
  return value > kHighest<Integer> ? kHighest<Integer> : static_cast<Integer>(value);
}

template <typename Integer>
SOFTGPU_INLINE Integer high_product(Integer a, Integer b) {
  if constexpr (kIsSigned<Integer>) return static_cast<Integer>(static_cast<s128>(a) * b >> kBits<Integer>);
  return static_cast<Integer>(static_cast<u128>(a) * static_cast<u128>(b) >> kBits<Integer>);
}

template <typename Integer>
SOFTGPU_INLINE s64 product_of_24_bits(Integer a, Integer b) {
  const auto low_bits = [](Integer value) { return static_cast<s64>(static_cast<Integer>(value << 8) >> 8); };
  return low_bits(a) * low_bits(b);
}

// On a GPU a division never traps. PTX leaves the result of a division by zero open.
template <typename Integer>
SOFTGPU_INLINE Integer quotient(Integer a, Integer b) {
  if (b == 0) return static_cast<Integer>(-1);
  return static_cast<Integer>(kIsSigned<Integer> && b == static_cast<Integer>(-1) ? 0 - a : a / b);
}

template <typename Integer>
SOFTGPU_INLINE Integer remainder_of(Integer a, Integer b) {
  if (b == 0) return static_cast<Integer>(-1);
  return static_cast<Integer>(kIsSigned<Integer> && b == static_cast<Integer>(-1) ? 0 : a % b);
}

template <typename Integer>
SOFTGPU_INLINE Integer shift_left(Integer value, u32 distance) {
  return distance < kBits<Integer> ? static_cast<Integer>(static_cast<u64>(value) << distance) : 0;
}

template <typename Integer>
SOFTGPU_INLINE Integer shift_right(Integer value, u32 distance) {
  if (distance < kBits<Integer>) return static_cast<Integer>(value >> distance);
  return kIsSigned<Integer> ? static_cast<Integer>(value >> (kBits<Integer> - 1)) : 0;
}

SOFTGPU_INLINE u64 joined(u32 low, u32 high) {
  return u64{high} << 32 | low;
}

template <typename Integer>
SOFTGPU_INLINE u32 leading_zeros(Integer value) {
  const u64 bits = static_cast<u64>(value) & kAllBits<Integer>;
  return bits == 0 ? kBits<Integer> : static_cast<u32>(__builtin_clzll(bits)) - (64 - kBits<Integer>);
}

// Returns the place of the highest bit that differs from the sign, or all ones if there is none.
template <typename Integer>
SOFTGPU_INLINE u32 highest_bit(Integer value) {
  const bool is_negative = kIsSigned<Integer> && value >> (kBits<Integer> - 1) != 0;
  return kBits<Integer> - 1 - leading_zeros(static_cast<Integer>(is_negative ? ~value : value));
}

template <typename Integer>
SOFTGPU_INLINE u32 shift_to_highest_bit(Integer value) {
  const u32 place = highest_bit(value);
  return place == ~0U ? place : kBits<Integer> - 1 - place;
}

template <typename Integer>
Integer reversed_bits(Integer value) {
  u64 result = 0;
  for (u32 bit = 0; bit < kBits<Integer>; ++bit) result = result << 1 | (static_cast<u64>(value) >> bit & 1);
  return static_cast<Integer>(result);
}

template <typename Integer>
SOFTGPU_INLINE Integer extract_bits(Integer value, u32 start, u32 length) {
  start &= 255;
  length &= 255;
  if (length == 0) return 0;
  const Integer shifted = shift_right(value, start);
  if (length >= kBits<Integer>) return shifted;
  return shift_right(shift_left(shifted, kBits<Integer> - length), kBits<Integer> - length);
}

template <typename Integer>
SOFTGPU_INLINE Integer insert_bits(Integer field, Integer value, u32 start, u32 length) {
  const Integer mask =
      shift_left(static_cast<Integer>(~shift_left(kAllBits<u64>, length & 255)), start & 255);
  return (value & ~mask) | (shift_left(field, start & 255) & mask);
}

// Each digit of the selector picks one of eight bytes. The digit's highest bit asks for the byte's sign.
inline u32 permuted_bytes(u32 low, u32 high, u32 selector) {
  u32 result = 0;
  for (u32 place = 0; place < 4; ++place) {
    const u32 digit = selector >> 4 * place;
    const auto byte = static_cast<u32>(joined(low, high) >> 8 * (digit & 7) & 255);
    result |= ((digit & 8) == 0 ? byte : (byte >> 7) * 255) << 8 * place;
  }
  return result;
}

inline u32 by_truth_table(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (u32 row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

// Returns the place of the n-th set bit, counting up from `base`, or down if n is negative.
inline u32 nth_set_bit(u32 mask, u32 base, s32 n) {
  if (n == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
  s32 left = n < 0 ? -n : n;
  for (u32 place = base; place < 32; place += n < 0 ? ~0U : 1) {
    if ((mask >> place & 1) != 0 && --left == 0) return place;
  }
  return ~0U;
}

template <typename Integer>
SOFTGPU_INLINE Integer add_and_carry(Thread& thread, Integer a, Integer b, bool carry) {
  const u128 sum = u128{static_cast<u64>(a) & kAllBits<Integer>} +
                   (static_cast<u64>(b) & kAllBits<Integer>)+(carry ? 1 : 0);
  thread.carry = sum >> kBits<Integer> != 0;
  return static_cast<Integer>(sum);
}

template <typename Integer>
SOFTGPU_INLINE Integer subtract_and_borrow(Thread& thread, Integer a, Integer b, bool borrow) {
  const Integer difference = add_and_carry(thread, a, static_cast<Integer>(~b), !borrow);
  thread.carry = !thread.carry;
  return difference;
}

}  // namespace softgpu::kernel_code
