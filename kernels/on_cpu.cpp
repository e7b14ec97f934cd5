#include "kernels/on_cpu.h"

#include <algorithm>

namespace gamut {
namespace {

// The block size divides a pattern's period, so within a block each state follows from the one before.
constexpr std::size_t kBlockWords = 2048;

using Word = std::uint64_t __attribute__((aligned(1), may_alias));

// The compiler vectorizes these two loops anew wherever they are inlined.
struct FillBlock {
  [[gnu::always_inline]] std::uint64_t operator()(Pattern pattern, std::uint64_t state, void* block,
                                                  std::size_t count) const {
    Word* words = static_cast<Word*>(block);
    for (std::size_t i = 0; i < count; ++i, state += Pattern::kStep) words[i] = pattern.word_of(state);
    return 0;
  }
};

struct WrongBitsOfBlock {
  [[gnu::always_inline]] std::uint64_t operator()(Pattern pattern, std::uint64_t state, void* block,
                                                  std::size_t count) const {
    Word* words = static_cast<Word*>(block);
    std::uint64_t wrong = 0;
    for (std::size_t i = 0; i < count; ++i, state += Pattern::kStep)
      wrong |= words[i] ^ pattern.word_of(state);
    return wrong;
  }
};

#ifdef __x86_64__
template <typename Loop, typename... Arguments>
[[gnu::target("avx512f,avx512dq,avx512vl")]] std::uint64_t with_avx512(Arguments... arguments) {
  return Loop()(arguments...);
}

template <typename Loop, typename... Arguments>
[[gnu::target("avx2")]] std::uint64_t with_avx2(Arguments... arguments) {
  return Loop()(arguments...);
}
#endif

template <typename Loop, typename... Arguments>
std::uint64_t vectorized(Arguments... arguments) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    return with_avx512<Loop>(arguments...);
  if (__builtin_cpu_supports("avx2")) return with_avx2<Loop>(arguments...);
#endif
  return Loop()(arguments...);
}

// The vectorized loop takes whole words. The kernel takes the last bytes, and redoes each block in which the
// loop finds wrong bits.
template <typename Loop, typename Kernel, typename... Result>
void by_blocks(const Kernel& kernel, Span span, Result&... result) {
  const std::size_t whole_words = span.size / 8;
  for (std::size_t first = 0; first < whole_words; first += kBlockWords) {
    const std::size_t count = std::min(kBlockWords, whole_words - first);
    if (vectorized<Loop>(kernel.pattern, kernel.pattern.state_at(first),
                         static_cast<void*>(span.data + first * 8), count) == 0)
      continue;
    for (std::size_t index = first; index < first + count; ++index) kernel(span, index, result...);
  }
  if (whole_words < span.words()) kernel(span, whole_words, result...);
}

}  // namespace

void run_on_cpu(const Fill& fill, Span span) {
  by_blocks<FillBlock>(fill, span);
}

void run_on_cpu(const Check& check, Span span, WrongBytes& wrong) {
  by_blocks<WrongBitsOfBlock>(check, span, wrong);
}

}  // namespace gamut
