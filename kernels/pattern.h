#pragma once

#include <cstdint>

// This marks a function that a GPU's compiler builds for both the host and the device.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define GAMUT_ANYWHERE __host__ __device__
#else
#define GAMUT_ANYWHERE
#endif

namespace gamut {

// The contents of one message. Each 8-byte word is a reversible scramble of case, sender, message and the
// word's index, so no two words are alike, and a misplaced one tells where it came from.
class Pattern {
 public:
  // Only the low 10, 8 and 16 bits of the three arguments count.
  Pattern(std::uint64_t test_case, std::uint64_t sender, std::uint64_t message)
      : key_((test_case & 0x3ff) << 54 | (sender & 0xff) << 46 | (message & 0xffff) << kIndexBits) {}

  GAMUT_ANYWHERE std::uint64_t word(std::uint64_t index) const { return word_of(state_at(index)); }

  // word() is split in two so that a loop can skip state_at(). The state grows by kStep with each index,
  // until the pattern repeats.
  GAMUT_ANYWHERE std::uint64_t state_at(std::uint64_t index) const {
    return ((key_ | (index & kIndexMask)) + kOffset) * kFactor;
  }
  GAMUT_ANYWHERE std::uint64_t word_of(std::uint64_t state) const {
    return fold(fold(state) * kFactor) ^ flip_;
  }
  static constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

  std::uint8_t byte(std::uint64_t offset) const {
    return static_cast<std::uint8_t>(word(offset / 8) >> offset % 8 * 8);
  }

  // The result differs from this pattern in every bit.
  Pattern inverted() const { return {Key{key_}, ~flip_}; }
  // The result fills the guard zones around this pattern. It keeps the inversion, so a sender's guards differ
  // from a receiver's in every bit too.
  Pattern guard() const { return {Key{~key_ & ~kIndexMask}, flip_}; }

  unsigned test_case() const { return static_cast<unsigned>(key_ >> 54); }
  unsigned sender() const { return static_cast<unsigned>(key_ >> 46 & 0xff); }
  unsigned message() const { return static_cast<unsigned>(key_ >> kIndexBits & 0xffff); }

  // Every word belongs to exactly one pattern and index.
  static Pattern owner_of(std::uint64_t word) { return {Key{unscramble(word) & ~kIndexMask}, 0}; }
  static std::uint64_t index_of(std::uint64_t word) { return unscramble(word) & kIndexMask; }

 private:
  static constexpr int kIndexBits = 30;
  static constexpr std::uint64_t kIndexMask = (std::uint64_t{1} << kIndexBits) - 1;
  // Without the offset, the first word of the first pattern would be zero.
  static constexpr std::uint64_t kOffset = 0x243f6a8885a308d3;
  static constexpr std::uint64_t kFactor = kStep;
  static constexpr std::uint64_t kInverseFactor = 0xf1de83e19937733d;
  static_assert(kFactor * kInverseFactor == 1);

  struct Key {
    std::uint64_t bits;
  };
  Pattern(Key key, std::uint64_t flip) : key_(key.bits), flip_(flip) {}

  GAMUT_ANYWHERE static std::uint64_t fold(std::uint64_t bits) { return bits ^ bits >> 32; }
  static std::uint64_t unscramble(std::uint64_t word) {
    return fold(fold(word) * kInverseFactor) * kInverseFactor - kOffset;
  }

  std::uint64_t key_;
  std::uint64_t flip_ = 0;
};

}  // namespace gamut
