// The functions that CUDA provides to kernels: printf, assert, malloc, and the math library, whose names
// start with __nv_.
#include <algorithm>
#include <array>

#include "executor/expressions.h"
#include "executor/instructions.h"

namespace softgpu::executor {
namespace {

// `types` has a letter for the result and for each argument: v for none, f and d for float and double, i and
// u for int and unsigned, l and L for their 64-bit kin. The letter x is float if the function's name ends in
// an added f, and otherwise double. The letters X and I are pointers, through which the function stores
// `outputs`.
struct LibraryFunction {
  std::string_view name;
  std::string_view types;
  std::string_view result;
  std::array<std::string_view, 2> outputs{};
};

constexpr LibraryFunction kServices[] = {
    {"vprintf", "iLL", "thread.services->call(thread, $9, Library::print, $0, $1, 0, 0)"},
    {"__assertfail", "vLLuLL", "thread.services->call(thread, $9, Library::fail_assertion, $0, $1, $2, $3)"},
    {"malloc", "LL", "thread.services->call(thread, $9, Library::allocate, $0, 0, 0, 0)"},
    {"free", "vL", "thread.services->call(thread, $9, Library::release, $0, 0, 0, 0)"},
};

// These are computed by the C library's functions of the same names.
constexpr std::string_view kUnaryInC =
    " acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor j0 j1 "
    "lgamma"
    " log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc y0 y1 ";
constexpr std::string_view kBinaryInC = " atan2 copysign fdim fmod hypot nextafter pow remainder ";

constexpr LibraryFunction kMath[] = {
    {"fmin", "xxx", "minimum($0, $1)"},
    {"fmax", "xxx", "maximum($0, $1)"},
    {"fma", "xxxx", "fused($0, $1, $2)"},
    {"rsqrt", "xx", "1 / __builtin_sqrt($0)"},
    {"rcbrt", "xx", "1 / __builtin_cbrtl($0)"},
    {"powi", "xxi", "__builtin_pow($0, $1)"},
    {"ldexp", "xxi", "__builtin_ldexp($0, $1)"},
    {"scalbn", "xxi", "__builtin_ldexp($0, $1)"},
    {"ilogb", "ix", "exponent_of($0)"},
    {"llrint", "lx", "to_integer<s64>(round_rni($0))"},
    {"llround", "lx", "to_integer<s64>(__builtin_round($0))"},
    {"jn", "xix", "$0 < 0 ? __builtin_nan(\"\") : __builtin_jn($0, $1)"},
    {"yn", "xix", "$0 < 0 ? __builtin_nan(\"\") : __builtin_yn($0, $1)"},
    {"nan", "xL", "__builtin_nan(\"\")"},
    {"sinpi", "xx", "sine_of_pi_times($0)"},
    {"cospi", "xx", "cosine_of_pi_times($0)"},
    {"erfinv", "xx", "inverse_erf($0)"},
    {"erfcinv", "xx", "inverse_erfc($0)"},
    {"erfcx", "xx", "scaled_erfc($0)"},
    {"normcdf", "xx", "__builtin_erfcl(-$0 / kRootOfTwo) / 2"},
    {"normcdfinv", "xx", "0 - kRootOfTwo * inverse_erfc(2 * Long($0))"},
    {"cyl_bessel_i0", "xx", "bessel_i(0, $0)"},
    {"cyl_bessel_i1", "xx", "bessel_i(1, $0)"},
    {"rhypot", "xxx", "1 / length_of($0, $1)"},
    {"norm3d", "xxxx", "length_of($0, $1, $2)"},
    {"rnorm3d", "xxxx", "1 / length_of($0, $1, $2)"},
    {"norm4d", "xxxxx", "length_of($0, $1, $2, $3)"},
    {"rnorm4d", "xxxxx", "1 / length_of($0, $1, $2, $3)"},
    {"sincos", "vxXX", "0", {"__builtin_sin($0)", "__builtin_cos($0)"}},
    {"sincospi", "vxXX", "0", {"sine_of_pi_times($0)", "cosine_of_pi_times($0)"}},
    {"frexp", "xxI", "__builtin_frexp($0, &whole_number)", {"whole_number"}},
    {"remquo", "xxxI", "__builtin_remquo($0, $1, &whole_number)", {"whole_number"}},
    {"modf", "xxX", "__builtin_modf($0, &whole_part)", {"whole_part"}},
    {"fdividef", "fff", "$0 / $1"},
    {"saturatef", "ff", "within_0_and_1($0)"},
    {"finitef", "if", "__builtin_isfinite($0)"},
    {"isfinited", "id", "__builtin_isfinite($0)"},
    {"isinff", "if", "__builtin_isinf($0) != 0"},
    {"isinfd", "id", "__builtin_isinf($0) != 0"},
    {"isnanf", "if", "__builtin_isnan($0) != 0"},
    {"isnand", "id", "__builtin_isnan($0) != 0"},
    {"signbitf", "if", "__builtin_signbit($0) != 0"},
    {"signbitd", "id", "__builtin_signbit($0) != 0"},
    // These come with a suffix for the rounding.
    {"fadd", "fff", "$0 + $1"},
    {"fsub", "fff", "$0 - $1"},
    {"fmul", "fff", "$0 * $1"},
    {"fdiv", "fff", "$0 / $1"},
    {"frcp", "ff", "1 / $0"},
    {"fsqrt", "ff", "square_root($0)"},
    {"frsqrt", "ff", "1 / __builtin_sqrt($0)"},
    {"fmaf_ieee", "ffff", "fused($0, $1, $2)"},
    {"dadd", "ddd", "$0 + $1"},
    {"dsub", "ddd", "$0 - $1"},
    {"dmul", "ddd", "$0 * $1"},
    {"ddiv", "ddd", "$0 / $1"},
    {"drcp", "dd", "1 / $0"},
    {"dsqrt", "dd", "square_root($0)"},
    {"float2half", "uf", "Half::narrow($0)"},
    // These work on integers, or on the bits of a floating-point number.
    {"half2float", "fu", "Half::widen(u16($0))"},
    {"float_as_int", "uu", "$0"},
    {"float_as_uint", "uu", "$0"},
    {"int_as_float", "uu", "$0"},
    {"uint_as_float", "uu", "$0"},
    {"double_as_longlong", "LL", "$0"},
    {"longlong_as_double", "LL", "$0"},
    {"double2hiint", "uL", "$0 >> 32"},
    {"double2loint", "uL", "$0"},
    {"hiloint2double", "Luu", "joined($1, $0)"},
    {"abs", "ii", "$0 < 0 ? -$0 : $0"},
    {"llabs", "ll", "$0 < 0 ? -$0 : $0"},
    {"min", "iii", "$0 < $1 ? $0 : $1"},
    {"umin", "uuu", "$0 < $1 ? $0 : $1"},
    {"llmin", "lll", "$0 < $1 ? $0 : $1"},
    {"ullmin", "LLL", "$0 < $1 ? $0 : $1"},
    {"max", "iii", "$0 > $1 ? $0 : $1"},
    {"umax", "uuu", "$0 > $1 ? $0 : $1"},
    {"llmax", "lll", "$0 > $1 ? $0 : $1"},
    {"ullmax", "LLL", "$0 > $1 ? $0 : $1"},
    {"hadd", "iii", "(s64($0) + $1) >> 1"},
    {"uhadd", "uuu", "(s64($0) + $1) >> 1"},
    {"rhadd", "iii", "(s64($0) + $1 + 1) >> 1"},
    {"urhadd", "uuu", "(s64($0) + $1 + 1) >> 1"},
    {"sad", "iiii", "($0 < $1 ? $1 - $0 : $0 - $1) + $2"},
    {"usad", "uuuu", "($0 < $1 ? $1 - $0 : $0 - $1) + $2"},
    {"mul24", "iii", "product_of_24_bits($0, $1)"},
    {"umul24", "uuu", "product_of_24_bits($0, $1)"},
    {"mulhi", "iii", "high_product($0, $1)"},
    {"umulhi", "uuu", "high_product($0, $1)"},
    {"mul64hi", "lll", "high_product($0, $1)"},
    {"umul64hi", "LLL", "high_product($0, $1)"},
    {"brev", "uu", "reversed_bits($0)"},
    {"brevll", "LL", "reversed_bits($0)"},
    {"clz", "uu", "leading_zeros($0)"},
    {"clzll", "uL", "leading_zeros($0)"},
    {"ffs", "ii", "__builtin_ffs($0)"},
    {"ffsll", "il", "__builtin_ffsll($0)"},
    {"popc", "uu", "__builtin_popcount($0)"},
    {"popcll", "uL", "__builtin_popcountll($0)"},
    {"byte_perm", "uuuu", "permuted_bytes($0, $1, $2 & 0x7777)"},
};

// A function that has been found, with its x made definite.
struct Recipe {
  std::string types;
  std::string result;
  std::array<std::string_view, 2> outputs{};
  Type x = kF64;
  FloatMode mode;
};

Type library_type(char letter, Type x) {
  const std::map<char, Type> types{{'f', kF32}, {'d', kF64}, {'i', kS32}, {'I', kS32},
                                   {'u', kU32}, {'l', kS64}, {'L', kU64}};
  return types.count(letter) != 0 ? types.at(letter) : x;
}

template <std::size_t Count>
std::optional<Recipe> listed_recipe(const LibraryFunction (&functions)[Count], std::string_view name) {
  for (const LibraryFunction& function : functions) {
    if (function.name == name)
      return Recipe{std::string(function.types), std::string(function.result), function.outputs, kF64, {}};
  }
  return std::nullopt;
}

std::optional<Recipe> math_recipe(std::string_view name, Type x) {
  const std::string word = " " + std::string(name) + " ";
  const std::string builtin = "__builtin_" + std::string(name) + (x.size == 4 ? "f" : "");
  if (kUnaryInC.find(word) != std::string_view::npos) return Recipe{"xx", builtin + "($0)", {}, x, {}};
  if (kBinaryInC.find(word) != std::string_view::npos) return Recipe{"xxx", builtin + "($0, $1)", {}, x, {}};
  std::optional<Recipe> recipe = listed_recipe(kMath, name);
  if (recipe) recipe->x = x;
  return recipe;
}

// The name is like `float2int`.
std::optional<Recipe> conversion_recipe(std::string_view name, FloatMode mode) {
  const std::map<std::string_view, char> letters{{"float", 'f'}, {"double", 'd'}, {"int", 'i'},
                                                 {"uint", 'u'},  {"ll", 'l'},     {"ull", 'L'}};
  const std::size_t digit = std::min(name.find('2'), name.size() - 1);
  const auto from = letters.find(name.substr(0, digit));
  const auto to = letters.find(name.substr(digit + 1));
  if (from == letters.end() || to == letters.end()) return std::nullopt;
  const Type result = library_type(to->second, kF64);
  if (!result.is_integer()) mode.to_whole = "";
  return Recipe{{to->second, from->second},
                converted("$0", library_type(from->second, kF64), result, mode),
                {},
                kF64,
                {}};
}

bool remove_prefix(std::string_view& name, std::string_view prefix) {
  if (name.size() <= prefix.size() || name.substr(0, prefix.size()) != prefix) return false;
  name.remove_prefix(prefix.size());
  return true;
}

bool remove_suffix(std::string_view& name, std::string_view suffix) {
  if (name.size() <= suffix.size() || name.substr(name.size() - suffix.size()) != suffix) return false;
  name.remove_suffix(suffix.size());
  return true;
}

std::optional<Recipe> find_recipe(std::string_view name) {
  if (!remove_prefix(name, "__nv_")) return listed_recipe(kServices, name);
  remove_prefix(name, "fast_");
  FloatMode mode;
  if (remove_suffix(name, "_rn")) mode = {"nearest", "rni"};
  if (remove_suffix(name, "_rz")) mode = {"to_zero", "rzi"};
  if (remove_suffix(name, "_rd")) mode = {"down", "rmi"};
  if (remove_suffix(name, "_ru")) mode = {"up", "rpi"};
  if (auto conversion = conversion_recipe(name, mode)) return conversion;
  std::optional<Recipe> recipe = math_recipe(name, kF64);
  if (!recipe && remove_suffix(name, "f")) recipe = math_recipe(name, kF32);
  if (recipe) recipe->mode = mode;
  return recipe;
}

}  // namespace

std::string translate_library_call(Frame& frame, const Instruction& call, std::string_view name,
                                   const std::vector<Operand>& results,
                                   const std::vector<Operand>& arguments) {
  const std::optional<Recipe> recipe = find_recipe(name);
  if (!recipe || recipe->types.size() != arguments.size() + 1 ||
      results.size() != (recipe->types[0] == 'v' ? 0U : 1U))
    throw NotModelled("the function " + std::string(name) + ", which no device code of the program defines");
  const auto bytes_of = [&](const Operand& operand, Type type) {
    if (frame.argument_size(call, operand) < type.size) call.refuse();
    return frame.argument(call, operand);
  };
  constexpr std::size_t kSiteValue = 9;
  std::vector<std::string> values(kSiteValue + 1, frame.site(call));
  std::string stores;
  std::size_t outputs = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char letter = recipe->types[i + 1];
    const bool is_pointer = letter == 'X' || letter == 'I';
    const Type type = library_type(letter, recipe->x);
    const Type passed = is_pointer ? kU64 : type;
    values[i] = filled_in("load<$T>($0)", {bytes_of(arguments[i], passed)}, passed);
    if (!is_pointer) continue;
    stores += filled_in("store($0, $T($1)); ",
                        {frame.generic_pointer(call, values[i], type.size, Use::write),
                         filled_in(recipe->outputs.at(outputs++), values)},
                        type);
  }
  const std::string text = stores.empty() ? "" : "int whole_number = 0; f64 whole_part = 0; ";
  const std::string result = with_rounding(recipe->result, values, recipe->x, recipe->mode);
  if (results.empty()) return text + result + "; " + stores;
  const Type type = library_type(recipe->types[0], recipe->x);
  return text + filled_in("store($0, $T($1)); ", {bytes_of(results[0], type), result}, type) + stores;
}

}  // namespace softgpu::executor
