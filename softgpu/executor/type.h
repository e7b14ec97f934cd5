// The types of PTX, such as `.u32` and `.f16x2`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace softgpu::executor {

struct Type {
  enum class Kind { predicate, unsigned_integer, signed_integer, floating, half, bfloat };

  Kind kind = Kind::unsigned_integer;  // The untyped `.b32` and its kin count as unsigned.
  std::size_t size = 0;

  bool is_integer() const { return kind == Kind::unsigned_integer || kind == Kind::signed_integer; }
  bool is_floating() const { return kind == Kind::floating; }
  // Such a value is kept as its bits, and widened to a double for arithmetic.
  bool is_16_bit_floating() const { return kind == Kind::half || kind == Kind::bfloat; }
  bool is_pair() const { return is_16_bit_floating() && size == 4; }
  Type as_bits() const { return {Kind::unsigned_integer, size}; }

  // Returns the name of the prelude's type that holds such a value.
  std::string in_cpp() const {
    if (kind == Kind::predicate) return "bool";
    const char* letter = is_floating() ? "f" : kind == Kind::signed_integer ? "s" : "u";
    return letter + std::to_string(8 * size);
  }
};

constexpr Type kPredicate{Type::Kind::predicate, 1};
constexpr Type kU16{Type::Kind::unsigned_integer, 2};
constexpr Type kU32{Type::Kind::unsigned_integer, 4};
constexpr Type kU64{Type::Kind::unsigned_integer, 8};
constexpr Type kS32{Type::Kind::signed_integer, 4};
constexpr Type kS64{Type::Kind::signed_integer, 8};
constexpr Type kF32{Type::Kind::floating, 4};
constexpr Type kF64{Type::Kind::floating, 8};

// The word includes its dot.
inline std::optional<Type> type_named(std::string_view word) {
  if (word == ".pred") return kPredicate;
  if (word == ".f32") return kF32;
  if (word == ".f64") return kF64;
  if (word == ".f16" || word == ".f16x2") return Type{Type::Kind::half, word == ".f16" ? 2U : 4U};
  if (word == ".bf16" || word == ".bf16x2") return Type{Type::Kind::bfloat, word == ".bf16" ? 2U : 4U};
  if (word.size() < 3 || (word[1] != 'b' && word[1] != 'u' && word[1] != 's')) return std::nullopt;
  const auto kind = word[1] == 's' ? Type::Kind::signed_integer : Type::Kind::unsigned_integer;
  if (word.substr(2) == "8") return Type{kind, 1};
  if (word.substr(2) == "16") return Type{kind, 2};
  if (word.substr(2) == "32") return Type{kind, 4};
  if (word.substr(2) == "64") return Type{kind, 8};
  return std::nullopt;
}

}  // namespace softgpu::executor
