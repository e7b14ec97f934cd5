// Prints what the math library gives for some arguments. The tests compare that with Python.
#include <cstdio>
#include <string>
#include <vector>

namespace {

constexpr int kMostCalls = 400;

template <typename Float>
__device__ Float sine_and_cosine(Float x) {
  Float sine;
  Float cosine;
  sincos(x, &sine, &cosine);
  return sine + 4 * cosine;
}

template <typename Float>
__device__ Float parts(Float x) {
  int exponent;
  Float whole;
  const Float fractions = frexp(x, &exponent) + 2 * modf(x, &whole);
  return isfinite(x) ? fractions + whole + exponent : 0;
}

// `x` and `y` are doubles, `a` and `b` are floats, and `i` and `j` are integers.
#define BOTH(name) CALL(name(x)) CALL(name##f(a))
#define BOTH_OF_TWO(name) CALL(name(x, y)) CALL(name##f(a, b))
#define ROUNDED(name, ...)     \
  CALL(name##_rn(__VA_ARGS__)) \
  CALL(name##_rz(__VA_ARGS__)) CALL(name##_ru(__VA_ARGS__)) CALL(name##_rd(__VA_ARGS__))
// clang-format off
#define ALL_CALLS                                                                                              \
  BOTH(acos) BOTH(acosh) BOTH(asin) BOTH(asinh) BOTH(atan) BOTH(atanh) BOTH(cbrt) BOTH(ceil) BOTH(cos)          \
  BOTH(cosh) BOTH(cospi) BOTH(cyl_bessel_i0) BOTH(cyl_bessel_i1) BOTH(erf) BOTH(erfc) BOTH(erfcinv)             \
  BOTH(erfcx) BOTH(erfinv) BOTH(exp) BOTH(exp10) BOTH(exp2) BOTH(expm1) BOTH(fabs) BOTH(floor) BOTH(ilogb)      \
  BOTH(j0) BOTH(j1) BOTH(lgamma) BOTH(llrint) BOTH(llround) BOTH(log) BOTH(log10) BOTH(log1p) BOTH(log2)        \
  BOTH(logb) BOTH(nearbyint) BOTH(normcdf) BOTH(normcdfinv) BOTH(rcbrt) BOTH(rint) BOTH(round) BOTH(rsqrt)      \
  BOTH(sin) BOTH(sinh) BOTH(sinpi) BOTH(sqrt) BOTH(tan) BOTH(tanh) BOTH(tgamma) BOTH(trunc) BOTH(y0) BOTH(y1)   \
  BOTH_OF_TWO(atan2) BOTH_OF_TWO(copysign) BOTH_OF_TWO(fdim) BOTH_OF_TWO(fmax) BOTH_OF_TWO(fmin)                \
  BOTH_OF_TWO(fmod) BOTH_OF_TWO(hypot) BOTH_OF_TWO(pow) BOTH_OF_TWO(remainder) BOTH_OF_TWO(rhypot)              \
  CALL(nextafter(x, y) - x) CALL(nextafterf(a, b) - a) CALL(ldexp(x, j % 9)) CALL(scalbnf(a, j % 9))            \
  CALL(pow(x, j % 5)) CALL(jn(2, x)) CALL(ynf(2, a)) CALL(norm3d(x, y, 2)) CALL(rnorm4df(a, b, 2, 3))           \
  CALL(sine_and_cosine(x)) CALL(sine_and_cosine(a)) CALL(parts(x)) CALL(parts(a)) CALL(__saturatef(a))          \
  CALL(isnan(x)) CALL(isinf(a)) CALL(isfinite(x)) CALL(signbit(a) && !isnan(a))                                 \
  CALL(__fadd_ru(a, 1e-9F) - a) CALL(__dadd_rd(x, -1e-20) - x) CALL(__fdiv_ru(a, b) - __fdiv_rd(a, b))          \
  CALL(__fma_ru(x, y, 0.1) - __fma_rd(x, y, 0.1)) CALL(__dsqrt_ru(x) - __dsqrt_rz(x))                           \
  CALL(__double2float_ru(x) - __double2float_rd(x)) CALL(__int2float_ru(i) - __int2float_rd(i))                 \
  ROUNDED(__float2int, a) ROUNDED(__float2uint, a) ROUNDED(__double2int, x) ROUNDED(__double2ull, x)            \
  CALL(__double2hiint(y)) CALL(__hiloint2double(0x40000000, i) - 2) CALL(__float_as_int(b))                     \
  CALL(abs(j)) CALL(min(i, j)) CALL(umax(i, j)) CALL(__hadd(i, j)) CALL(__urhadd(i, j)) CALL(__sad(i, j, 3))    \
  CALL(__usad(i, j, 3)) CALL(__mul24(i, j)) CALL(__umul24(i, j)) CALL(__mulhi(i, j)) CALL(__umulhi(i, j))       \
  CALL(__mul64hi(1LL * i * i, 1LL * j << 31)) CALL(__brev(i)) CALL(__clz(i)) CALL(__clzll(j)) CALL(__ffs(i))    \
  CALL(__popc(i)) CALL(__popcll(j)) CALL(__byte_perm(i, j, i))
// clang-format on

__global__ void call_all(double x, double y, int i, int j, double* results) {
  const float a = x;
  const float b = y;
#define CALL(call) *results++ = call;
  ALL_CALLS
#undef CALL
}

}  // namespace

int main() {
  const std::vector<double> arguments{0, 0.3, -0.7, 1, 1.7, -2.5, 7.25, INFINITY, NAN};
  double* results = nullptr;
  cudaMallocManaged(&results, sizeof(double) * kMostCalls * arguments.size());
  for (std::size_t n = 0; n < arguments.size(); ++n) {
    const auto i = static_cast<int>(n * 0x3779b9f1U);
    const int j = 1000 - 313 * static_cast<int>(n);
    call_all<<<1, 1>>>(arguments[n], n % 2 == 0 ? 2.2 : -3, i, j, results + n * kMostCalls);
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
#define CALL(call) #call,
  const std::vector<std::string> names{ALL_CALLS};
  for (std::size_t call = 0; call < names.size(); ++call) {
    std::printf("%s:", names[call].c_str());
    for (std::size_t n = 0; n < arguments.size(); ++n) std::printf(" %.17g", results[n * kMostCalls + call]);
    std::printf("\n");
  }
}
