// The kernels: functors over one 8-byte word of a span. The same source runs on a GPU and on the CPU.
#pragma once

#include <cstddef>
#include <cstring>

#include "kernels/pattern.h"

namespace gamut {

// Bytes at any alignment, in any kind of memory.
struct Span {
  std::uint8_t* data;
  std::size_t size;

  GAMUT_ANYWHERE std::size_t words() const { return (size + 7) / 8; }
  GAMUT_ANYWHERE bool has_whole_word(std::size_t index) const { return index < size / 8; }
};

// The bytes of a span that differ from a pattern.
struct WrongBytes {
  // The type of CUDA's 64-bit atomics.
  using Count = unsigned long long;

  Count count = 0;
  Count untouched = 0;  // of those, the ones that hold the pattern's inverse
  Count first = ~Count{0};
  Count last = 0;
};

struct Fill {
  Pattern pattern;

  GAMUT_ANYWHERE void operator()(Span span, std::size_t index) const {
    const std::uint64_t word = pattern.word(index);
    if (span.has_whole_word(index)) {
      memcpy(span.data + index * 8, &word, 8);
      return;
    }
    for (std::size_t i = 0; i < span.size % 8; ++i)
      span.data[index * 8 + i] = static_cast<std::uint8_t>(word >> i * 8);
  }
};

struct Check {
  Pattern pattern;

  GAMUT_ANYWHERE void operator()(Span span, std::size_t index, WrongBytes& wrong) const {
    const std::uint64_t word = pattern.word(index);
    if (span.has_whole_word(index)) {
      std::uint64_t found = 0;
      memcpy(&found, span.data + index * 8, 8);
      if (found == word) return;
    }
    for (std::size_t offset = index * 8; offset < index * 8 + 8 && offset < span.size; ++offset) {
      const auto difference = static_cast<std::uint8_t>(span.data[offset] ^ word >> offset % 8 * 8);
      if (difference == 0) continue;
      ++wrong.count;
      if (difference == 0xff) ++wrong.untouched;
      if (offset < wrong.first) wrong.first = offset;
      if (offset > wrong.last) wrong.last = offset;
    }
  }
};

}  // namespace gamut
