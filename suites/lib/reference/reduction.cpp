#include "suites/lib/reference/reduction.h"

#include <algorithm>
#include <array>
#include <complex>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "suites/lib/reference/random.h"

namespace gamut {
namespace {

template <typename Value, typename Index>
struct Located {
  Value value;
  Index index;
};

// An Algebra draws the operands of one element, rank by rank, and combines two operands.
template <typename T, typename = void>
struct Algebra;

template <typename T>
struct Algebra<T, std::enable_if_t<std::is_integral_v<T>>> {
  static Runs fields() { return {{0, sizeof(T)}}; }

  T draw(Operation operation, int /*ranks*/, Random& random) {
    const bool negative = std::is_signed_v<T> && random.below(2) == 0;
    // The sign is random, so a branch on it would be mispredicted half of the time.
    const std::uint64_t sign = 1 - 2 * static_cast<std::uint64_t>(negative);
    const auto with_sign = [&](std::uint64_t size) { return static_cast<T>(sign * size); };
    switch (operation) {
      case Operation::sum: {
        const std::uint64_t size = random.up_to(room[negative]);
        room[negative] -= size;
        return with_sign(size);
      }
      case Operation::prod: {
        const std::uint64_t size = std::max<std::uint64_t>(random.up_to(room[0]) >> random.below(kBits), 1);
        room[0] /= size;
        return with_sign(size);
      }
      case Operation::land:
      case Operation::lor:
      case Operation::lxor:
        return static_cast<T>(random.below(2) << random.below(kBits));  // Any one bit may stand for true.
      default:
        return static_cast<T>(random.next());
    }
  }

  static T combine(Operation operation, T a, T b) {
    // The arithmetic is unsigned, so that overflow is defined.
    const auto wide = [](T value) { return static_cast<std::uint64_t>(value); };
    switch (operation) {
      case Operation::max:
        return std::max(a, b);
      case Operation::min:
        return std::min(a, b);
      case Operation::prod:
        return static_cast<T>(wide(a) * wide(b));
      case Operation::land:
        return a != 0 && b != 0;
      case Operation::lor:
        return a != 0 || b != 0;
      case Operation::lxor:
        return (a != 0) != (b != 0);
      case Operation::band:
        return a & b;
      case Operation::bor:
        return a | b;
      case Operation::bxor:
        return a ^ b;
      default:
        return static_cast<T>(wide(a) + wide(b));
    }
  }

  static constexpr unsigned kBits = std::is_same_v<T, bool> ? 1 : 8 * sizeof(T);
  // The operands can still add this much above zero, and this much below, without an overflow.
  std::uint64_t room[2]{std::numeric_limits<T>::max(), std::numeric_limits<T>::max()};
};

template <typename T>
struct Algebra<T, std::enable_if_t<std::is_floating_point_v<T>>> {
  static constexpr int kDigits = std::numeric_limits<T>::digits;
  static Runs fields() { return {{0, kDigits == 64 ? 10 : sizeof(T)}}; }  // The x87 format has padding.

  // The values are multiples of a quarter. None is zero, whose sign could depend on the order.
  static T draw(Operation operation, int ranks, Random& random) {
    const int digits = std::min(kDigits, 63);
    const std::uint64_t limit = operation == Operation::prod ? std::uint64_t{1} << digits / ranks
                                                             : (std::uint64_t{1} << digits) / ranks;
    const auto quarters = static_cast<std::int64_t>(random.below(limit));
    const auto sign = 1 - 2 * static_cast<int>(random.below(2));
    return (static_cast<T>(quarters) + 1) * static_cast<T>(sign) / 4;
  }

  static T combine(Operation operation, T a, T b) {
    if (operation == Operation::max) return std::max(a, b);
    if (operation == Operation::min) return std::min(a, b);
    return operation == Operation::sum ? a + b : a * b;
  }
};

template <typename T>
struct Algebra<std::complex<T>> {
  static Runs fields() { return repeated(Algebra<T>::fields(), 2, sizeof(T)); }

  // No product of 1 + 2i, units and real numbers has a component that is zero.
  static std::complex<T> draw(Operation operation, int ranks, Random& random) {
    if (operation == Operation::sum)
      return {Algebra<T>::draw(operation, ranks, random), Algebra<T>::draw(operation, ranks, random)};
    const auto scale = static_cast<T>(1 + random.below(3)) * (random.below(2) == 0 ? 1 : -1);
    return scale * (random.below(2) == 0 ? std::complex<T>(1, 2) : std::complex<T>(-2, 1));
  }

  static std::complex<T> combine(Operation operation, std::complex<T> a, std::complex<T> b) {
    return operation == Operation::sum ? a + b : a * b;
  }
};

template <typename Value, typename Index>
struct Algebra<Located<Value, Index>> {
  using T = Located<Value, Index>;
  static Runs fields() { return {Algebra<Value>::fields()[0], {offsetof(T, index), sizeof(Index)}}; }

  // There are few distinct values, so that ties occur. The lower index wins a tie.
  static T draw(Operation /*operation*/, int /*ranks*/, Random& random) {
    return {static_cast<Value>(static_cast<int>(random.below(4)) * 200 - 300),
            static_cast<Index>(random.below(100000))};
  }

  static T combine(Operation operation, T a, T b) {
    if (a.value == b.value) return a.index < b.index ? a : b;
    return (a.value > b.value) == (operation == Operation::maxloc) ? a : b;
  }
};

// Operands are odd or even so that no product wears down to zero.
template <>
struct Algebra<Residue> {
  static Runs fields() { return {{0, sizeof(Residue)}}; }
  static Residue draw(Operation /*operation*/, int /*ranks*/, Random& random) {
    return {static_cast<std::uint32_t>(random.next() << 1)};
  }
  static Residue combine(Operation /*operation*/, Residue a, Residue b) { return user_operation(a, b); }
};

template <>
struct Algebra<Affine> {
  static Runs fields() { return {{offsetof(Affine, factor), 4}, {offsetof(Affine, term), 4}}; }
  static Affine draw(Operation /*operation*/, int /*ranks*/, Random& random) {
    return {0, static_cast<std::uint32_t>(random.next() | 1), 0, static_cast<std::uint32_t>(random.next())};
  }
  static Affine combine(Operation /*operation*/, Affine a, Affine b) { return user_operation(a, b); }
};

// Calls `use` with a value of the scalar's type.
template <typename Use>
auto with_type(Scalar scalar, Use use) {
  switch (scalar) {
      // clang-format off
    case Scalar::int8: return use(std::int8_t{});
    case Scalar::int16: return use(std::int16_t{});
    case Scalar::int32: return use(std::int32_t{});
    case Scalar::int64: return use(std::int64_t{});
    case Scalar::uint8: return use(std::uint8_t{});
    case Scalar::uint16: return use(std::uint16_t{});
    case Scalar::uint32: return use(std::uint32_t{});
    case Scalar::uint64: return use(std::uint64_t{});
    case Scalar::real: return use(0.0F);
    case Scalar::double_real: return use(0.0);
    case Scalar::long_real: return use(0.0L);
    case Scalar::complex: return use(std::complex<float>{});
    case Scalar::double_complex: return use(std::complex<double>{});
    case Scalar::long_complex: return use(std::complex<long double>{});
    case Scalar::boolean: return use(false);
    case Scalar::short_int: return use(Located<short, int>{});
    case Scalar::int_int: return use(Located<int, int>{});
    case Scalar::long_int: return use(Located<long, int>{});
    case Scalar::real_int: return use(Located<float, int>{});
    case Scalar::double_int: return use(Located<double, int>{});
    case Scalar::long_real_int: return use(Located<long double, int>{});
    case Scalar::real_real: return use(Located<float, float>{});
    case Scalar::double_double: return use(Located<double, double>{});
    case Scalar::residue: return use(Residue{});
    case Scalar::affine: return use(Affine{});
      // clang-format on
  }
  throw std::logic_error("no such scalar");
}

std::size_t size_of(const Runs& fields) {
  std::size_t size = 0;
  for (const Run field : fields) size += field.size;
  return size;
}

std::vector<std::uint8_t*> starts_of(std::vector<Bytes>& all) {
  std::vector<std::uint8_t*> starts;
  starts.reserve(all.size());
  for (Bytes& bytes : all) starts.push_back(bytes.empty() ? nullptr : bytes.data());
  return starts;
}

// Fills the vectors that are not empty. `operation` may be a constant of its own type.
template <typename T, typename AnyOperation>
void contribute(AnyOperation operation, std::size_t count, Random random, Contributions& all) {
  const Runs fields = Algebra<T>::fields();
  const std::size_t size = size_of(fields);
  const auto store = [&](T element, std::uint8_t* start, std::size_t index) {
    if (start == nullptr) return;
    std::uint8_t* to = start + index * size;
    if (size == sizeof(T)) return static_cast<void>(std::memcpy(to, &element, sizeof(T)));
    std::array<std::uint8_t, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), &element, sizeof(T));
    for (const Run field : fields) to = std::copy_n(bytes.data() + field.offset, field.size, to);
  };
  const std::vector<std::uint8_t*> operands = starts_of(all.operands);
  const std::vector<std::uint8_t*> prefixes = starts_of(all.prefixes);
  const auto ranks = static_cast<int>(operands.size());
  for (std::size_t i = 0; i < count; ++i) {
    Algebra<T> algebra;
    T result{};
    for (int rank = 0; rank < ranks; ++rank) {
      const T operand = algebra.draw(operation, ranks, random);
      result = rank == 0 ? operand : Algebra<T>::combine(operation, result, operand);
      store(operand, operands[rank], i);
      store(result, prefixes[rank], i);
    }
  }
}

}  // namespace

Reduction::Reduction(Scalar scalar, Operation operation) : scalar_(scalar), operation_(operation) {
  with_type(scalar, [&](auto element) {
    extent_ = sizeof element;
    fields_ = Algebra<decltype(element)>::fields();
  });
}

Image Reduction::image(std::size_t count, const Pattern& background) const {
  Image image(count * extent_, background);
  if (scalar_ != Scalar::affine && size_of(fields_) != extent_) image.is_undefined({{0, count * extent_}});
  return image;
}

Contributions Reduction::contributions(int ranks, std::size_t count, const Pattern& seed) const {
  const Bytes blank(count * size_of(fields_));
  Contributions all{std::vector(ranks, blank), std::vector(ranks, blank)};
  fill_in(all, count, seed);
  return all;
}

Contributions Reduction::contributions(int ranks, std::size_t count, const Pattern& seed, int operand,
                                       int prefix) const {
  Contributions some{std::vector<Bytes>(ranks), std::vector<Bytes>(ranks)};
  some.operands.at(operand).resize(count * size_of(fields_));
  some.prefixes.at(prefix).resize(count * size_of(fields_));
  fill_in(some, count, seed);
  return some;
}

void Reduction::fill_in(Contributions& all, std::size_t count, const Pattern& seed) const {
  const Random random(seed.word(0));
  // The long vectors of all collectives are sums of these two types, so their loops are compiled for the sum.
  const std::integral_constant<Operation, Operation::sum> sum;
  if (operation_ == sum && scalar_ == Scalar::int32) return contribute<std::int32_t>(sum, count, random, all);
  if (operation_ == sum && scalar_ == Scalar::real) return contribute<float>(sum, count, random, all);
  with_type(scalar_, [&](auto element) { contribute<decltype(element)>(operation_, count, random, all); });
}

Bytes Reduction::slice(const Bytes& elements, std::size_t first, std::size_t count) const {
  const std::size_t size = size_of(fields_);
  return {elements.data() + first * size, elements.data() + (first + count) * size};
}

}  // namespace gamut
