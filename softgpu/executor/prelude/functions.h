// The functions of CUDA's math library that the C library lacks. Each is computed in long double, and
// rounded by its caller.
#pragma once

#include "executor/prelude/floats.h"

namespace softgpu::kernel_code {

using Long = long double;

constexpr Long kPi = 3.141592653589793238462643383279502884L;
constexpr Long kRootOfTwo = 1.414213562373095048801688724209698079L;

// The argument is reduced exactly, so that whole numbers give exactly 0.
inline Long sine_of_pi_times(Long x) {
  const Long whole = __builtin_rintl(x);
  if (x == whole) return x * 0;
  const Long sine = __builtin_sinl(kPi * (x - whole));
  return __builtin_fmodl(whole, 2) == 0 ? sine : -sine;
}

inline Long cosine_of_pi_times(Long x) {
  return sine_of_pi_times(__builtin_fmodl(__builtin_fabsl(x), 2) + 0.5L);
}

// Returns exp(x * x) * erfc(x).
inline Long scaled_erfc(Long x) {
  if (x < 100) return __builtin_expl(x * x) * __builtin_erfcl(x);
  const Long step = 1 / (2 * x * x);
  return (1 - step * (1 - 3 * step * (1 - 5 * step * (1 - 7 * step)))) / (x * __builtin_sqrtl(kPi));
}

// Newton's method on log(erfc(x)), which is concave, converges from any start.
inline Long inverse_erfc(Long y) {
  if (!(y >= 0 && y <= 2)) return __builtin_nanl("");
  if (y == 0 || y == 2) return y == 0 ? __builtin_infl() : -__builtin_infl();
  const Long target = __builtin_logl(y > 1 ? 2 - y : y);
  Long x = __builtin_sqrtl(-target);
  for (int step = 0; step < 8; ++step)
    x += (__builtin_logl(__builtin_erfcl(x)) - target) * scaled_erfc(x) * __builtin_sqrtl(kPi) / 2;
  return y > 1 ? -x : __builtin_fabsl(x);
}

inline Long inverse_erf(Long y) {
  if (!(__builtin_fabsl(y) < 0.5L)) return __builtin_copysignl(inverse_erfc(1 - __builtin_fabsl(y)), y);
  Long x = y;
  for (int step = 0; step < 6 && y != 0; ++step)
    x -= (__builtin_erfl(x) - y) * __builtin_expl(x * x) * __builtin_sqrtl(kPi) / 2;
  return x;
}

// Sums the power series of the modified Bessel function of order 0 or 1.
inline Long bessel_i(int order, Long x) {
  Long term = order == 0 ? 1 : x / 2;
  Long sum = term;
  for (int k = 1; k < 2000 && __builtin_fabsl(term) > __builtin_fabsl(sum) * 1e-22L; ++k) {
    term *= x * x / 4 / k / (k + order);
    sum += term;
  }
  return __builtin_isnan(x) ? x : sum;
}

inline Long length_of(Long a, Long b, Long c = 0, Long d = 0) {
  return __builtin_hypotl(__builtin_hypotl(a, b), __builtin_hypotl(c, d));
}

// CUDA gives the lowest int for 0 and for NaN.
inline s32 exponent_of(Long x) {
  if (x == 0 || __builtin_isnan(x)) return kLowest<s32>;
  return __builtin_isinf(x) ? kHighest<s32> : __builtin_ilogbl(x);
}

}  // namespace softgpu::kernel_code
