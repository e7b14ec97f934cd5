// The floating-point instructions that are more than one operator of C++.
#pragma once

#include "executor/prelude/integers.h"

namespace softgpu::kernel_code {

// Each of these has one of GCC's built-in functions for either size.
#define SOFTGPU_BOTH_SIZES(name, builtin) \
  SOFTGPU_INLINE f32 name(f32 x) {        \
    return __builtin_##builtin##f(x);     \
  }                                       \
  SOFTGPU_INLINE f64 name(f64 x) {        \
    return __builtin_##builtin(x);        \
  }
SOFTGPU_BOTH_SIZES(magnitude, fabs)
SOFTGPU_BOTH_SIZES(square_root, sqrt)
SOFTGPU_BOTH_SIZES(round_rni, rint)
SOFTGPU_BOTH_SIZES(round_rzi, trunc)
SOFTGPU_BOTH_SIZES(round_rmi, floor)
SOFTGPU_BOTH_SIZES(round_rpi, ceil)

SOFTGPU_INLINE f32 fused(f32 a, f32 b, f32 c) {
  return __builtin_fmaf(a, b, c);
}
SOFTGPU_INLINE f64 fused(f64 a, f64 b, f64 c) {
  return __builtin_fma(a, b, c);
}

template <typename Float>
SOFTGPU_INLINE Float with_sign_of(Float sign, Float value) {
  return __builtin_signbit(sign) ? -magnitude(value) : magnitude(value);
}

// A number wins over NaN, and -0 is below +0.
template <typename Float>
SOFTGPU_INLINE Float minimum(Float a, Float b) {
  if (a == b) return __builtin_signbit(a) ? a : b;
  return a < b || __builtin_isnan(b) ? a : b;
}

template <typename Float>
SOFTGPU_INLINE Float maximum(Float a, Float b) {
  if (a == b) return __builtin_signbit(a) ? b : a;
  return a > b || __builtin_isnan(b) ? a : b;
}

template <typename Float>
SOFTGPU_INLINE Float flushed(Float value, Float smallest_normal) {
  return magnitude(value) < smallest_normal ? with_sign_of(value, Float{0}) : value;
}

template <typename Float>
SOFTGPU_INLINE Float within_0_and_1(Float value) {
  if (value > 1) return 1;
  return value > 0 ? value : 0;
}

// The compiler cannot compute with such a value before the rounding mode is set.
template <typename Value>
SOFTGPU_INLINE Value unknown(Value value) {
  const volatile Value copy = value;
  return copy;
}

template <typename Compute>
auto rounded(Thread& thread, Rounding rounding, Compute compute) {
  thread.services->set_rounding(rounding);
  const volatile auto result = compute();
  thread.services->set_rounding(Rounding::nearest);
  return result;
}

// The value is already whole, or is to be rounded towards zero.
template <typename Integer, typename Float>
SOFTGPU_INLINE Integer to_integer(Float value) {
  if (__builtin_isnan(value)) {
    const bool gives_top_bit = sizeof(Integer) == 8 || sizeof(Float) == 8;
    return gives_top_bit ? static_cast<Integer>(u64{1} << (kBits<Integer> - 1)) : 0;
  }
  if (value <= static_cast<Float>(kLowest<Integer>)) return kLowest<Integer>;
  return value >= static_cast<Float>(kHighest<Integer>) ? kHighest<Integer> : static_cast<Integer>(value);
}

// A floating-point format of 16 bits.
template <int FractionBits>
struct Narrow {
  static constexpr int kInfinity = 0x7fff >> FractionBits << FractionBits;
  static constexpr int kSmallestExponent = 1 - (kInfinity >> FractionBits) / 2;

  static f64 widen(u16 bits) {
    const int exponent = (bits & kInfinity) >> FractionBits;
    const int fraction = bits & ((1 << FractionBits) - 1);
    const int significand = exponent == 0 ? fraction : fraction + (1 << FractionBits);
    f64 value =
        __builtin_ldexp(significand, (exponent == 0 ? 0 : exponent - 1) + kSmallestExponent - FractionBits);
    if ((bits & kInfinity) == kInfinity) value = fraction == 0 ? __builtin_inf() : __builtin_nan("");
    return bits >> 15 != 0 ? -value : value;
  }

  static u16 narrow(f64 value, Rounding rounding = Rounding::nearest) {
    if (__builtin_isnan(value)) return 0x7fff;
    const int sign = __builtin_signbit(value) ? 0x8000 : 0;
    if (value == 0 || __builtin_isinf(value)) return static_cast<u16>(sign | (value == 0 ? 0 : kInfinity));
    const int own_exponent = __builtin_ilogb(value);
    const int exponent = own_exponent < kSmallestExponent ? kSmallestExponent : own_exponent;
    const f64 exact = __builtin_ldexp(magnitude(value), FractionBits - exponent);
    const bool is_outwards = rounding == (sign != 0 ? Rounding::down : Rounding::up);
    f64 significand = is_outwards ? round_rpi(exact) : round_rmi(exact);
    if (rounding == Rounding::nearest) significand = round_rni(exact);
    // The leading bit of a normal number adds one to the exponent's field.
    const int bits = ((exponent - kSmallestExponent) << FractionBits) + static_cast<int>(significand);
    const int overflow = is_outwards || rounding == Rounding::nearest ? kInfinity : kInfinity - 1;
    return static_cast<u16>(sign | (bits < kInfinity ? bits : overflow));
  }
};

using Half = Narrow<10>;
using Bfloat = Narrow<7>;

}  // namespace softgpu::kernel_code
